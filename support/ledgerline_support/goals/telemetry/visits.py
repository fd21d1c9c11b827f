"""One call to every service, and the wait for the telemetry that it causes."""

import secrets
from collections.abc import Collection, Iterable
from typing import Any
from uuid import uuid4

from ledgerline_contracts import SERVICES, Service, operations, tx_payload
from ledgerline_support.client.api import Api, Pending
from ledgerline_support.common.errors import require
from ledgerline_support.common.figures import Figure
from ledgerline_support.common.waiting import eventually
from ledgerline_support.evidence.telemetry.caller import Caller
from ledgerline_support.evidence.telemetry.conventions import text
from ledgerline_support.evidence.telemetry.recording import ARRIVAL, Recording
from ledgerline_support.evidence.telemetry.records import LogRecord, Signal

# A sampler that ignores the caller judges by an id's lower half, signed or not. With these at
# the head of that half, any ratio but 0 and 1 keeps some of the traces and drops others.
_EXTREMES = ("0000", "7fff", "ffff", "8000")


def callers(count: int, sampled: bool = True) -> list[Caller]:
    ids = (
        f"1{secrets.token_hex(8)[1:]}{_EXTREMES[it % 4]}{secrets.token_hex(6)}"
        for it in range(count)
    )
    return [Caller(trace_id, sampled=sampled) for trace_id in ids]


def visit(api: Api, headers: Iterable[dict[str, str]]) -> None:
    """Calls that write nothing. /healthz is not among them, as many rightly leave it unobserved."""
    nobody = uuid4()
    sent: list[Pending[Any]] = []
    for each in headers:
        sent += [
            api.send(operations.GET_ACCOUNT, id=nobody, headers=each),
            api.send(operations.LEDGER_CATEGORIES, headers=each),
            api.send(operations.RISK_SCORE, body=tx_payload(), headers=each),
            api.send(operations.SANCTIONS_SCREEN, body={"merchant_name": "Bakery"}, headers=each),
            api.send(operations.FX_RATES, headers=each),
            api.send(operations.INSIGHTS_READ, id=nobody, headers=each),
            api.send(operations.NOTIFIER_READ, id=nobody, headers=each),
        ]
    for answer in (pending.answer() for pending in sent):
        if answer.code != "not_found":
            answer.require_success()


def ask_for_health(api: Api, caller: Caller) -> None:
    """The one call for which the contract has services log a line."""
    for pending in [api.send(operations.HEALTH[it], headers=caller.headers) for it in SERVICES]:
        pending.answer().require_success()


def mentions(record: LogRecord, word: str) -> bool:
    return any(word in text(it) for it in (record.message, *record.attributes.values()))


def fence(recording: Recording, signals: Collection[Signal]) -> Caller:
    """Returns once these signals have come from every service, for a call that is made now.

    What the services did earlier has then arrived too, so whatever is absent will stay so.
    """
    caller, api = Caller(), recording.stack.api()
    visit(api, [caller.headers])
    if "logs" in signals:
        ask_for_health(api, caller)
    if "metrics" in signals:
        recording.settled_metrics()

    def heard(signal: Signal) -> set[Service]:
        if signal == "traces":
            return {span.service for span in recording.spans(caller.trace_id)}
        if signal == "metrics":
            return {service for service, series in recording.metrics().items() if series}
        structured = (it for it in recording.logs() if it.origin != "plain")
        return {it.service for it in structured if mentions(it, caller.request_id)}

    def all_heard() -> None:
        for signal in signals:
            arrived = heard(signal)
            silent = [service for service in SERVICES if service not in arrived]
            require(
                not silent,
                f"{signal} from every service, for a call that the suite made to it",
                f"none from {', '.join(silent)}",
                why_unheard(recording, silent[0], signal) if silent else "",
            )

    eventually(all_heard, ARRIVAL)
    return caller


def why_unheard(recording: Recording, service: Service, signal: Signal) -> str:
    if signal == "traces" and any(it.service == service for it in recording.spans()):
        return (
            f"{service} exports spans, but not in the caller's trace. Its server span must take "
            "its parent from the `traceparent` header, and its sampler must be parent-based"
        )
    if signal == "logs" and any(
        it.service == service and it.origin != "plain" for it in recording.logs()
    ):
        return f"{service} has structured records, but none with the request's X-Request-ID"
    return recording.advice_on_silence(service, signal)


def counted(offenders: Collection[str], look: str = "", waited: bool = False) -> Figure:
    """So many offenders, with the first few of them on lines of their own."""
    lines = "".join(f"\n  {it}" for it in list(offenders)[:7])
    return Figure(len(offenders), lines, look if offenders else "", ARRIVAL / 2 if waited else None)
