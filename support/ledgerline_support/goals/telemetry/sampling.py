"""Which requests are traced, and how little an idle stack traces."""

import time
from collections import Counter
from collections.abc import Sequence

from ledgerline_contracts import SERVICES, operations
from ledgerline_support.common.figures import Figure
from ledgerline_support.common.waiting import wait_until
from ledgerline_support.evidence.telemetry.caller import Caller
from ledgerline_support.evidence.telemetry.recording import ARRIVAL, Recording
from ledgerline_support.evidence.telemetry.records import Span
from ledgerline_support.oracle.consumer_check import await_drained

from .tree import describe
from .visits import counted, fence, why_unheard

_PARENT_BASED = (
    "the sampler. Only a parent-based one, as every SDK has by default, follows the caller. Pass "
    "`traceparent` on even when it says not to sample"
)


def services_that_drop(recording: Recording, callers: Sequence[Caller]) -> Figure:
    def missing() -> Counter[str]:
        came = {(it.service, it.trace_id) for it in recording.spans() if it.kind == "server"}
        return Counter(s for s in SERVICES for it in callers if (s, it.trace_id) not in came)

    recording.once_none(missing)
    lacking = missing()
    silent = [it for it in SERVICES if lacking[it] == len(callers)]
    return counted(
        [f"{it} has no server span for {n} of {len(callers)} calls" for it, n in lacking.items()],
        why_unheard(recording, silent[0], "traces") if silent else _PARENT_BASED,
        waited=True,
    )


def services_that_trace(recording: Recording, callers: Sequence[Caller]) -> Figure:
    fence(recording, ["traces"])
    ours, spans = {caller.trace_id for caller in callers}, recording.spans()
    found = {it.service: describe(it) for it in spans if it.trace_id in ours}
    # A service that is sent no header decides for itself. Health probes start traces too, but few.
    fresh = Counter(
        it.service for it in spans if it.kind == "server" and not it.parent_id and not _is_probe(it)
    )
    for service in (it for it, count in fresh.items() if count >= len(callers)):
        found.setdefault(service, f"{service} started {fresh[service]} traces of its own")
    return counted(found.values(), _PARENT_BASED)


def _is_probe(span: Span) -> bool:
    said = f"{span.name} {span.attributes}"
    return any(word in said for word in ("health", "metrics", "chaos"))


def traces_started(recording: Recording, most_requests: int) -> Figure:
    """The traces that begin at the gateway and reach fx, for requests that bring none."""

    def started() -> int:
        servers = [span for span in recording.spans() if span.kind == "server"]
        roots = {it.trace_id for it in servers if it.service == "gateway" and not it.parent_id}
        return len(roots & {it.trace_id for it in servers if it.service == "fx"})

    api = recording.stack.api()
    for _ in range(most_requests):
        api.get(operations.RATES)
        if wait_until(started, 0.01):
            break
    if not wait_until(started, ARRIVAL):
        # Tells a stack that traces nothing from one that only never begins.
        fence(recording, ["traces"])
    look = (
        "the gateway's sampler for a request with no parent, which should keep at least 1 in 10; "
        "and whether the gateway sends `traceparent` to fx"
    )
    return Figure(started(), "", look, ARRIVAL / 2)


def traces_while_idle(recording: Recording, seconds: float) -> Figure:
    await_drained(recording.stack.stores)
    fence(recording, ["traces"])
    before = len(recording.spans())
    # Nothing can stand in for the time in which nothing is to happen.
    time.sleep(seconds)
    spans = recording.spans()[before:]
    # Whoever calls, such as Docker's health check, is not the stack's own noise.
    asked_for = {span.trace_id for span in recording.spans() if span.kind == "server"}
    ids = {span.span_id for span in spans}
    roots = [it for it in spans if it.parent_id not in ids and it.trace_id not in asked_for]
    commonest = Counter(map(describe, roots)).most_common(7)
    return Figure(
        len(roots),
        "".join(f"\n  {count} times {span}" for span, count in commonest),
        "the loops that poll: for the stream, the outbox and the chaos key. Make a span for a "
        "call to a store only inside another span, or have the sampler drop client spans that "
        "have no parent",
    )
