"""Requests, each with the answer that it must get. docs/steps.md gives the notation."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import dropwhile, takewhile
from typing import Any, Self

from ledgerline_contracts.envelope import REQUEST_ID_HEADER
from ledgerline_support.common.errors import CannotRun
from ledgerline_support.common.text import shorten

from .answers import Answer

Row = Mapping[str, str]

ACCEPTED = "accepted"
_MISSING = object()
_SHOWN_ANYWAY = ("method", "path", "times")


def inputs(row: Row) -> dict[str, str]:
    """The cells that describe the request: those to the left of its answer."""
    return dict(takewhile(lambda cell: cell[0] != "answer", row.items()))


def _outcomes(row: Row) -> dict[str, str]:
    _, *cells = dropwhile(lambda cell: cell[0] != "answer", row.items())
    return {column: cell for column, cell in cells if cell}


def require_answer(answer: Answer[Any], wanted: str, about: str = "") -> None:
    """`wanted` is `201`, `404 not_found` or `422 naming kind and currency`, or a choice."""
    wanted = wanted.replace(ACCEPTED, str(answer.operation.status))
    for option in wanted.split(" or "):
        status, _, rest = option.partition(" ")
        if not status.isdecimal():
            raise CannotRun(f"{wanted!r} is not an answer, such as `201` or `404 not_found`.")
        fields = rest.removeprefix("naming ").split(" and ") if rest.startswith("naming ") else []
        code = "invalid_request" if fields else rest or None
        if answer.exchange.status == int(status) and code in (None, answer.code):
            named = [detail.field for detail in answer.error.details] if answer.error else []
            if missing := [name for name in fields if name not in named]:
                wanted = f"422 with error.details that name {' and '.join(missing)}{about}"
                raise answer.failure(wanted, f"details that name {named}")
            return
    raise answer.failure(wanted + about)


@dataclass
class Cases:
    """A table's rows, each with the answer that it got."""

    rows: list[tuple[dict[str, str], Answer[Any]]] = field(default_factory=list)

    @classmethod
    def of(cls, answers: Iterable[Answer[Any]]) -> Self:
        """Answers to requests that no table describes."""
        return cls([({}, answer) for answer in answers])

    @property
    def answers(self) -> list[Answer[Any]]:
        return [answer for _, answer in self.rows]

    def add(self, answer: Answer[Any], wanted: str, **about: object) -> None:
        self.rows.append(({key: str(it) for key, it in about.items()} | {"answer": wanted}, answer))

    def successes(self) -> list[Answer[Any]]:
        return [answer for answer in self.answers if not answer.error]

    def require_answers(self) -> None:
        request_ids = [answer.request_id for answer in self.answers]
        for row, answer in self.rows:
            if "answer" not in row:
                continue
            wanted, _, repeated = row["answer"].partition(" as row ")
            given = inputs(row).items()
            cells = [f"{key} {cell}" for key, cell in given if cell and key not in _SHOWN_ANYWAY]
            about = f" to {', '.join(cells)}" if cells else ""
            require_answer(answer, wanted, about)
            if repeated and answer.data != (first := self.rows[int(repeated) - 1][1].data):
                wanted = f"a repeat with the first answer's data, {first.model_dump_json()}"
                raise answer.failure(wanted, answer.data.model_dump_json())
            for column, cell in _outcomes(row).items():
                if column == "request id":
                    _require_request_id(answer, cell, request_ids)
                else:
                    _require_outcome(answer, column, cell, about)


def _require_request_id(answer: Answer[Any], outcome: str, all_given: list[str]) -> None:
    offered = answer.exchange.request_headers.get(REQUEST_ID_HEADER, "")
    given, echoed = answer.request_id, answer.exchange.headers.get(REQUEST_ID_HEADER)
    if outcome not in ("kept", "new"):
        raise CannotRun(f"A request id is `kept` or `new`, not {outcome!r}.")
    if outcome == "kept" and given != offered:
        raise answer.failure(f"with meta.request_id {offered!r}", repr(given))
    # A prefix is the offered id cut short, which would mix up two callers' requests.
    if outcome == "new" and (all_given.count(given) > 1 or offered.startswith(given)):
        raise answer.failure("with a new request id", f"{given!r}, which is not new")
    if echoed != given:
        raise answer.failure(f"with the header {REQUEST_ID_HEADER}: {given}", repr(echoed))


def _require_outcome(answer: Answer[Any], path: str, cell: str, about: str) -> None:
    answer.require_success()
    try:
        wanted = json.loads(cell)
    except ValueError:
        raise CannotRun(f"The cell {cell} is not JSON. Text needs double quotes.") from None
    # The answer's own JSON, since reading it into the model would fill in defaults.
    seen = _at(json.loads(answer.exchange.body)["data"], path)
    if isinstance(seen, list) and isinstance(wanted, int):
        path, seen = f"a number of {path} of", len(seen)
    if seen != wanted:
        raise answer.failure(f"with {path} {_shown(wanted)}{about}", f"{path} {_shown(seen)}")


def _at(data: Any, path: str) -> Any:
    try:
        for key in path.split("."):
            data = data[int(key) if isinstance(data, list) else key]
    except (LookupError, TypeError, ValueError):
        return _MISSING
    return data


def _shown(value: object) -> str:
    return "absent" if value is _MISSING else shorten(json.dumps(value), 300)
