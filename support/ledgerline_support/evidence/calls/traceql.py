"""Counts calls by asking a real Tempo."""

from pydantic import BaseModel, Field

from ledgerline_support.evidence.telemetry.conventions import service_name
from ledgerline_support.evidence.telemetry.otlp import Malformed, from_protobuf
from ledgerline_support.evidence.telemetry.records import Span

from .backend import Backend, NotYet, quoted, window
from .fenced import Count, Question
from .spans import UNTRACED_HEALTH, calls_among, spans_of_the_fence


class _SpanSet(BaseModel):
    # All that match. Only the first three are listed.
    matched: int


class _Trace(BaseModel):
    span_sets: list[_SpanSet] = Field([], alias="spanSets")


class _Found(BaseModel):
    traces: list[_Trace] = []
    metrics: dict[str, object]


class Tempo(Backend):
    name = "Tempo"
    how_to_feed = (
        "To feed it from this run, add --forward traces=URL, with the URL of its OTLP/HTTP "
        f"receiver. {UNTRACED_HEALTH}"
    )
    patience = 45.0

    def _count_now(self, question: Question) -> Count:
        """A trace can be had by its id long before a search finds it, so the two must agree."""
        servers = [span for span in self._trace(question) if span.kind == "server"]
        if not (fence := spans_of_the_fence(servers, question)):
            raise NotYet
        name = service_name(fence[0].resource)
        query = (
            f"{{ trace:id = {quoted(question.counted.trace_id)}"
            f" && resource.service.name = {quoted(name)} && kind = server }}"
        )
        matched = sum(it.matched for trace in self._search(query) for it in trace.span_sets)
        held = len({span.span_id for span in servers if service_name(span.resource) == name})
        if matched != held:
            raise NotYet(f"is still ingesting: it holds {held} spans, and {query} finds {matched}.")
        return Count(calls_among(matched, fence), name, f"{query}, less the suite's own call")

    def _is_empty(self) -> bool:
        return not self._search("{}")

    def _search(self, query: str) -> list[_Trace]:
        return self._ask("/api/search", {"q": query, "limit": 1, **window()}, _Found).traces

    def _trace(self, question: Question) -> list[Span]:
        path = f"/api/traces/{question.counted.trace_id}"
        exchange = self._get(path, {}, "application/protobuf")
        if exchange.status == 404:
            # Any server may say that, so this makes sure of a Tempo before the wait.
            self._is_empty()
            return []
        try:
            if exchange.status == 200:
                # Tempo's message for a trace has the same fields as an OTLP export.
                return list(from_protobuf(question.service, "traces", exchange.body).batch().spans)
        except Malformed:
            pass
        raise self._strange(path, exchange)
