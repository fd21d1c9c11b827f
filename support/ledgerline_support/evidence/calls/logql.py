"""Counts calls by asking a real Loki."""

from collections.abc import Iterator

from pydantic import BaseModel

from ledgerline_support.common.errors import Inconclusive, require
from ledgerline_support.common.waiting import wait_until
from ledgerline_support.evidence.request_log import LOG_DELAY
from ledgerline_support.stack.stack import Stack

from .backend import WINDOW_SECONDS, Backend, NotYet, quoted, window
from .fenced import Answerer, Count, Question

_ALL = '{service_name=~".+"}'
# A record that a service both prints and exports is in Loki twice. These tell the two ways apart:
# the first is on what the suite forwards, and the second on what an SDK exports.
_WAY = "log_iostream, scope_name"


class _Stream(BaseModel):
    # With the lines' structured metadata.
    stream: dict[str, str]
    values: list[tuple[str, str]]


class _Streams(BaseModel):
    result: list[_Stream]


class _Lines(BaseModel):
    data: _Streams


class _Sample(BaseModel):
    metric: dict[str, str]
    value: tuple[float, int]


class _Vector(BaseModel):
    result: list[_Sample]


class _Counts(BaseModel):
    data: _Vector


class Loki(Backend):
    name = "Loki"
    how_to_feed = "To feed it from this run, add --forward logs=URL/otlp, with Loki's URL."
    patience = 20.0

    def _count_now(self, question: Question) -> Count:
        word = f'|~ "(?i){question.call}"'
        counts = []
        for name, test in set(self._ways(word, question.fence.request_id)):
            ours = f"{test} {quoted(question.counted.request_id)}"
            lines = f"{{service_name={quoted(name)}}} {word} {ours}"
            query = f"sum by ({_WAY}) (count_over_time({lines} [{2 * WINDOW_SECONDS // 60}m]))"
            asked = {"query": query, "time": window()["end"]}
            samples = self._ask("/loki/api/v1/query", asked, _Counts).data.result
            counts.append(Count(max((it.value[1] for it in samples), default=0), name, query))
        if not counts:
            raise NotYet
        return max(counts, key=lambda count: (count.calls, count.query))

    def _ways(self, word: str, request_id: str) -> Iterator[tuple[str, str]]:
        """The fence shows its service's name, and the filter that finds a request id of its.

        A printed line holds the id itself. An OTLP record has it in structured metadata, which a
        line filter does not search.
        """
        for found in self._lines(f"{_ALL} {word}", 1000):
            name = found.stream["service_name"]
            if any(request_id in line for _, line in found.values):
                yield name, "|="
            else:
                yield from (
                    (name, f"| {key} =") for key, it in found.stream.items() if it == request_id
                )

    def _is_empty(self) -> bool:
        return not self._lines(_ALL, 1)

    def _lines(self, query: str, newest: int) -> list[_Stream]:
        asked = {"query": query, "limit": newest, "direction": "backward", **window()}
        return self._ask("/loki/api/v1/query_range", asked, _Lines).data.result


def unless_never_logged(stack: Stack, answer: Answerer) -> Answerer:
    """Loki is not to blame for a line that the service's own output lacks too."""
    starts = {name: part.log.position for name, part in stack.parts.items()}

    def count(question: Question) -> Count:
        try:
            return answer(question)
        except Inconclusive:
            service, call, fence = question.service, question.call, question.fence.request_id
            if service in starts:
                log = stack.parts[service].log
                require(
                    wait_until(
                        lambda: _has_line(log.text(starts[service]), call, fence), LOG_DELAY
                    ),
                    f"{service} logs a line with `{call}` and the request id for such a call",
                    f"no such line with the request id {fence}, in Loki or in its own output",
                )
            raise

    return count


def _has_line(output: str, word: str, request_id: str) -> bool:
    return any(request_id in line and word in line.lower() for line in output.split("\n"))
