"""One payment under a trace of the suite's, and what that trace must hold."""

import re
from collections.abc import Callable, Sequence

from ledgerline_contracts import OUTAGE_MERCHANT, Service, deadlines, logs
from ledgerline_support.common.errors import Failure, require
from ledgerline_support.common.figures import Figure, Figures
from ledgerline_support.common.waiting import eventually, wait_until
from ledgerline_support.evidence.telemetry import conventions
from ledgerline_support.evidence.telemetry.caller import Caller
from ledgerline_support.evidence.telemetry.recording import ARRIVAL, Recording
from ledgerline_support.evidence.telemetry.records import Attributes, Span
from ledgerline_support.oracle.bank import Bank
from ledgerline_support.oracle.consumer_check import await_drained
from ledgerline_support.stack.faults import Faults

from .strain import OBEYS_FLAGS, strained
from .tree import Tree
from .visits import fence

Marks = list[tuple[Span | None, str]]
# A stack that is logged as data, such as `exception.0.frames.3.lineno`.
_FRAME_FIELD = re.compile(r"\.[0-9]+\.line_?(no|number)?$", re.IGNORECASE)


class Traced(Figures):
    """Each claim waits for the spans that it needs, and fails with a drawing of those that came."""

    def __init__(self, recording: Recording, caller: Caller) -> None:
        self._recording, self._caller = recording, caller
        self["number of spans whose parent is missing"] = self._orphans
        self["number of stack frames in the trace"] = self._frames

    def tree(self) -> Tree:
        return Tree(self._recording.spans(self._caller.trace_id), self._caller.span_id)

    def require_servers(self, services: Sequence[Service]) -> None:
        def gaps(tree: Tree) -> tuple[Marks, str]:
            missing = [service for service in services if not tree.servers(service)]
            look = self._why_no_server(tree, missing[0]) if missing else ""
            return [(None, f"no server span of {service}") for service in missing], look

        self._await(f"the trace has a server span of {', '.join(services)}", gaps)

    def require_inside(self, inner: Sequence[Service], outer: Service) -> None:
        def gaps(tree: Tree) -> tuple[Marks, str]:
            inside = {id(span) for span in tree.inside(outer)}
            strays = [it for each in inner for it in tree.servers(each) if id(it) not in inside]
            return [(span, f"not inside {outer}") for span in strays], (
                f"the `traceparent` that {outer} sends. It must name {outer}'s current span: "
                "a copy of the header that came in makes siblings of caller and callee"
            )

        self._await(f"the server span of {outer} encloses that of {', '.join(inner)}", gaps)

    def require_call(self, service: Service, store: str) -> None:
        def gaps(tree: Tree) -> tuple[Marks, str]:
            own = [span for span in tree.inside(service) if span.service == service]
            if any(conventions.store(span) == store for span in own):
                return [], ""
            elsewhere = (it for it in self._recording.spans() if it.service == service)
            look = (
                f"{service} has such spans, but none under this request: the current context "
                "does not reach the call, as when it runs on another thread or task"
                if any(conventions.store(span) == store for span in elsewhere)
                else f"whether {service}'s client of {store} is instrumented. Its spans need the "
                "attribute db.system.name (or db.system), which is `postgresql` or `redis`"
            )
            return [(next(iter(tree.servers(service)), None), f"no call to {store} in here")], look

        self._await(f"a span for a call to {store}, inside the server span of {service}", gaps)

    def require_marks(self, services: Sequence[Service], failed: bool) -> None:
        self.require_servers(services)

        def gaps(tree: Tree) -> tuple[Marks, str]:
            # Where frameworks nest one server span in another, a mark on either will do.
            wrong = [it for it in services if any(s.failed for s in tree.servers(it)) != failed]
            note = "not marked as an error" if failed else "marked as an error"
            return [(tree.servers(service)[0], note) for service in wrong], (
                "the span's status. Set it to Error for any answer from 500 up, also where a "
                "handler has turned the exception into that answer"
                if failed
                else "the span's status. Leave it unset for a 4xx, which is the caller's mistake"
            )

        kind = "a 5xx marks its server span" if failed else "a 4xx leaves its server span unmarked"
        # A span that has come stays as it is, though one around it may yet come with the mark.
        (self._await if failed else self._require)(kind, gaps)

    def require_joined(self, services: Sequence[Service]) -> None:
        def gaps(_: Tree) -> tuple[Marks, str]:
            joined = {span.service for span in self._joined()}
            missing = [service for service in services if service not in joined]
            return [(None, f"no span of {service}") for service in missing], (
                "the way from the booking to the stream. Store the `traceparent` with the event, "
                "in the booking's own transaction, and publish it as a field of the entry. Make it "
                "the parent of the span in which a consumer applies the event, or a link of it"
            )

        expected = f"the work of {' and '.join(services)} joins the trace, by parent or by link"
        self._await(expected, gaps)

    def _await(self, expected: str, gaps: Callable[[Tree], tuple[Marks, str]]) -> None:
        eventually(lambda: self._require(expected, gaps), ARRIVAL)

    def _require(self, expected: str, gaps: Callable[[Tree], tuple[Marks, str]]) -> None:
        tree = self.tree()
        marks, look = gaps(tree)
        if marks:
            raise Failure(expected, f"this trace:{tree.drawing(marks)}", look)

    def _why_no_server(self, tree: Tree, service: Service) -> str:
        if any(span.service == service for span in tree.spans):
            return f"{service} has spans in the trace, but none whose kind is SERVER"
        if not any(span.service == service for span in self._recording.spans()):
            if (service, "traces") not in self._recording.collector.latest:
                return self._recording.advice_on_silence(service, "traces")
            return f"whether {service} makes a span for this route, and its sampler is parent-based"
        caller = {"gateway": "the suite", "fx": "ledger"}.get(service, "gateway")
        sender = "" if service == "gateway" else f"{caller} does not send `traceparent`, or "
        return (
            f"{service} put its spans in another trace. Either {sender}{service} does not read "
            "that header, or has no W3C propagator set"
        )

    def _joined(self) -> list[Span]:
        """The trace's spans, and those that links tie to it, even through a span for a batch."""
        spans = self._recording.spans()
        joined = [span for span in spans if span.trace_id == self._caller.trace_id]
        for _ in range(2):
            known = {self._caller.trace_id, *(span.trace_id for span in joined)}
            linked = {it.trace_id for it in spans if any(to.trace_id in known for to in it.links)}
            joined = [span for span in spans if span.trace_id in known | linked]
        return joined

    def _orphans(self) -> Figure:
        await_drained(self._recording.stack.stores)
        fence(self._recording, ["traces"])
        orphans = self._recording.once_none(lambda: self.tree().orphans())
        look = "a span that is started and never ended, or whose exporter is not the others'"
        return Figure(len(orphans), f"in this trace:{self.tree().drawing()}", look, ARRIVAL / 2)

    def _frames(self) -> Figure:
        def most() -> int:
            spans = [it for it in self.tree().spans if it.service == "ledger"]
            places: list[Attributes] = [
                *(span.attributes for span in spans),
                *(event.attributes for span in spans for event in span.events),
                *(
                    {**it.attributes, "": it.message}
                    for it in self._recording.logs()
                    if it.trace_id == self._caller.trace_id
                ),
            ]
            return max(map(_frames_among, places), default=0)

        wait_until(lambda: most() >= 2, ARRIVAL)
        look = (
            "what ledger does with an exception. Record it on the span with its stack, as "
            "exception.stacktrace, or log the stack in a structured record with the trace id"
        )
        return Figure(most(), f"in this trace:{self.tree().drawing()}", look, ARRIVAL / 2)


def _frames_among(fields: Attributes) -> int:
    written = (len(logs.TRACE_FRAME.findall(conventions.text(it))) for it in fields.values())
    return max([*written, sum(bool(_FRAME_FIELD.search(key)) for key in fields)])


def _foreign(bank: Bank, _: Faults, caller: Caller) -> None:
    bank.book(bank.payload(bank.account, currency="USD"), headers=caller.headers)


def _outage(bank: Bank, _: Faults, caller: Caller) -> None:
    payload = bank.payload(bank.account, merchant_name=OUTAGE_MERCHANT)
    bank.pay(payload, headers=caller.headers).expect("dependency_unavailable")


def _overdrawn(bank: Bank, _: Faults, caller: Caller) -> None:
    payload = bank.payload(bank.open(balance=0))
    bank.pay(payload, headers=caller.headers).expect("insufficient_funds")


def _throwing(bank: Bank, faults: Faults, caller: Caller) -> None:
    with strained(faults.stack, "unhandled_exception"):
        payload = bank.payload(bank.account, category_id=None)
        answer = bank.pay(payload, headers=caller.headers)
    require(answer.code == "internal_error", "ledger throws when told to", answer, OBEYS_FLAGS)


def _across_a_crash(bank: Bank, faults: Faults, caller: Caller) -> None:
    faults.inflict("redis", "stopped")
    # Between two others, so that one context for a whole batch of events does not pass.
    for each in (Caller(), caller, Caller()):
        bank.book(bank.payload(bank.account), headers=each.headers)
    faults.inflict("ledger", "killed")
    faults.restore()
    await_drained(faults.stack.stores, deadlines.RECOVERY)


PAYMENTS: dict[str, Callable[[Bank, Faults, Caller], None]] = {
    "in a foreign currency": _foreign,
    "that sanctions answers with 503": _outage,
    "that ledger refuses for lack of funds": _overdrawn,
    "on which ledger is made to throw": _throwing,
    "whose event waits for Redis through a crash of ledger": _across_a_crash,
}
