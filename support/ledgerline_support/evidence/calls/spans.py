"""Counts calls in the spans that the suite's own receiver has taken."""

import math
from collections.abc import Sequence

from ledgerline_support.common.errors import Inconclusive
from ledgerline_support.common.waiting import wait_until
from ledgerline_support.evidence.telemetry.recording import ARRIVAL, Recording
from ledgerline_support.evidence.telemetry.records import Span

from .fenced import Count, Question

UNTRACED_HEALTH = "A service that leaves /healthz out of its traces needs --calls-from lines."


def count_in_spans(recording: Recording, question: Question) -> Count:
    service, trace_id = question.service, question.counted.trace_id

    def servers() -> list[Span]:
        spans = recording.spans(trace_id)
        return [span for span in spans if span.service == service and span.kind == "server"]

    if not wait_until(lambda: spans_of_the_fence(servers(), question), ARRIVAL):
        advice = recording.advice_on_silence(service, "traces")
        if (service, "traces") in recording.collector.latest:
            advice = f"whether it continues the caller's trace. {UNTRACED_HEALTH}"
        raise Inconclusive(
            f"No server span came from {service} within {ARRIVAL:g} s for a call that the suite "
            f"made to it, so its spans cannot count calls. Look at: {advice}"
        )
    calls = calls_among(len(servers()), spans_of_the_fence(servers(), question))
    return Count(calls, service, f"its server spans in the trace {trace_id}")


def spans_of_the_fence(servers: Sequence[Span], question: Question) -> list[Span]:
    """Usually one, but a framework may nest its own server span in that of the HTTP server."""
    found = [span for span in servers if span.parent_id == question.fence.span_id]
    ids = {span.span_id for span in found}
    return found + [span for span in servers if span.parent_id in ids]


def calls_among(server_spans: int, fence: Sequence[Span]) -> int:
    return math.ceil(server_spans / len(fence)) - 1
