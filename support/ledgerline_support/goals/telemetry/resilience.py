"""Whether payments mind what becomes of their telemetry."""

import time

from ledgerline_contracts import deadlines
from ledgerline_support.common.figures import Figure, Figures
from ledgerline_support.common.text import ms
from ledgerline_support.common.waiting import eventually
from ledgerline_support.evidence.telemetry.caller import Caller
from ledgerline_support.evidence.telemetry.recording import Recording
from ledgerline_support.oracle.bank import Bank

from .visits import fence

_PAUSE = 0.1
_LOOK = (
    "where telemetry is exported. Use the SDK's batch processors, which export from a thread of "
    "their own and drop what they cannot send; never a simple processor, or a flush in a request"
)


def _slowest(bank: Bank, count: int, pause: float) -> float:
    slowest = 0.0
    for payload in bank.purchases(bank.account, count):
        answer = bank.pay(payload | {"currency": "USD"}, headers=Caller().headers)
        if answer.error:
            raise answer.failure("201, whatever becomes of its telemetry", look=_LOOK)
        slowest = max(slowest, answer.exchange.seconds)
        time.sleep(pause)
    return slowest


def without_a_receiver(recording: Recording, bank: Bank, count: int, state: str) -> Figures:
    fence(recording, recording.signals)
    usual = _slowest(bank, 3, 0)
    receiver = recording.collector.receiver
    try:
        with receiver.frozen() if state == "frozen" else receiver.gone():
            # Spread over several exports, any one of which might hold up its service.
            slowest = _slowest(bank, count, _PAUSE)
    finally:
        # Exporters back off, and the next scenario must not find them silent.
        recovery = Figure.of_breaches(
            lambda: eventually(lambda: fence(recording, recording.signals), deadlines.RECOVERY)
        )
    detail = f"ms: {ms(slowest)} against {ms(usual)} with the receiver up"
    rise = Figure(round(max(slowest - usual, 0) * 1000), detail, _LOOK, margin=0.2)
    return Figures(
        {
            "rise of the slowest payment": rise,
            "number of signals that stay away afterwards": recovery,
        }
    )
