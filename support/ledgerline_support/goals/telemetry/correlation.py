"""Whether a request's log records can be found by its ids."""

from collections.abc import Callable, Sequence

from ledgerline_contracts import SERVICES, Service
from ledgerline_support.common.figures import Figure
from ledgerline_support.common.text import shorten
from ledgerline_support.evidence.telemetry.caller import Caller
from ledgerline_support.evidence.telemetry.recording import Recording
from ledgerline_support.evidence.telemetry.records import LogRecord

from .visits import ask_for_health, counted, fence, mentions


def _records(recording: Recording, service: Service, caller: Caller) -> list[LogRecord]:
    own = (record for record in recording.logs() if record.service == service)
    return [record for record in own if mentions(record, caller.request_id)]


def _quoted(record: LogRecord) -> str:
    fields = f" with the fields {', '.join(record.attributes)}" if record.attributes else ""
    return shorten(f"{record.message!r}{fields}", 200)


def _first_faults(fault: Callable[[Service, Caller], str], callers: Sequence[Caller]) -> list[str]:
    found = (next(filter(None, (fault(it, each) for each in callers)), "") for it in SERVICES)
    return list(filter(None, found))


def without_structure(recording: Recording, callers: Sequence[Caller]) -> Figure:
    for caller in callers:
        ask_for_health(recording.stack.api(), caller)

    def fault(service: Service, caller: Caller) -> str:
        records = _records(recording, service, caller)
        structured = [it for it in records if it.origin != "plain"]
        # JSON's message is among its fields, and an id that is only a part of it is not a field.
        keyed = [it for it in structured if caller.request_id in it.attributes.values()]
        plain = [it for it in records if it.origin == "plain"]
        # Beside records that go by OTLP, the console is free to stay plain.
        if plain and not any(it.origin == "otlp" for it in structured):
            return f"{service} prints plain text: {_quoted(plain[0])}"
        if not structured:
            return f"{service} has no record with the request id, for a call or for /healthz"
        if not keyed:
            return f"{service} has the request id in no field of its own: {_quoted(structured[0])}"
        if not any(record.level for record in keyed):
            return f"{service} gives no level: {_quoted(keyed[0])}"
        return ""

    return counted(
        recording.once_none(lambda: _first_faults(fault, callers)),
        "the logger. Print each record as one line of JSON, or export it by OTLP, with a level. "
        "Keep the X-Request-ID in the request's context, and add it to every record as a field",
        waited=True,
    )


def without_trace_id(recording: Recording, callers: Sequence[Caller]) -> Figure:
    fence(recording, ["logs"])

    def fault(service: Service, caller: Caller) -> str:
        records = [it for it in _records(recording, service, caller) if it.origin != "plain"]
        if wrong := [it for it in records if it.trace_id not in ("", caller.trace_id)]:
            return f"{service} gives the id of another trace: {_quoted(wrong[0])}"
        if records and not any(record.trace_id for record in records):
            return f"{service} gives no trace id: {_quoted(records[0])}"
        # The contract has no other service log these calls.
        if not records and service == "sanctions":
            return "sanctions has no structured record of a screening, with its request id"
        return ""

    return counted(
        recording.once_none(lambda: _first_faults(fault, callers)),
        "the logger. Add the current span's trace id to each record, as 32 hex digits in a field "
        "such as trace_id, and log while the request's span is current",
        waited=True,
    )
