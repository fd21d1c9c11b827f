"""Requests, each with the answer that it must get.

An answer is `201`, `404 not_found` or `422 naming kind and currency`, or several joined by `or`.
"""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from .answers import Answer

# The columns that describe a successful answer's data.
OUTCOMES: dict[str, tuple[str, Callable[[Any], object]]] = {
    "balance": ("balance_minor", lambda data: data.balance_minor),
    "declined": ("declined", lambda data: data.declined),
    "matched": ("matched", lambda data: data.matched),
    "items": ("an item count of", lambda data: len(data.items)),
}


def inputs(row: Mapping[str, str]) -> dict[str, str]:
    return {key: cell for key, cell in row.items() if key != "answer" and key not in OUTCOMES}


def require_answer(answer: Answer[Any], wanted: str, about: str = "") -> None:
    for option in wanted.split(" or "):
        status, _, rest = option.partition(" ")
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
        return [answer for _, answer in self.rows if not answer.error]

    def require_answers(self) -> None:
        for row, answer in self.rows:
            if "answer" not in row:
                continue
            wanted, _, repeated = row["answer"].partition(" as row ")
            cells = [f"{key} {cell}" for key, cell in inputs(row).items() if cell]
            about = f" to {', '.join(cells)}" if cells else ""
            require_answer(answer, wanted, about)
            if repeated and answer.data != (first := self.rows[int(repeated) - 1][1].data):
                wanted = f"a repeat with the first answer's data, {first.model_dump_json()}"
                raise answer.failure(wanted, answer.data.model_dump_json())
            for column in OUTCOMES:
                if row.get(column):
                    _require_outcome(answer, column, row[column], about)


def _require_outcome(answer: Answer[Any], column: str, wanted: str, about: str) -> None:
    name, read = OUTCOMES[column]
    if (seen := json.dumps(read(answer.data))) != wanted:
        raise answer.failure(f"with {name} {wanted}{about}", f"{name} {seen}")
