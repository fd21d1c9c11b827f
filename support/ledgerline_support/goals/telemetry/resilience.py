"""Whether payments mind what becomes of their telemetry."""

import time

from ledgerline_contracts import deadlines
from ledgerline_support.common.errors import Failure
from ledgerline_support.common.figures import Figure, Figures
from ledgerline_support.common.text import ms
from ledgerline_support.evidence.telemetry.caller import Caller
from ledgerline_support.evidence.telemetry.recording import Recording
from ledgerline_support.oracle.bank import Bank

from .visits import counted, fence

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
        if slowest > deadlines.CHECK_TIMEOUT:
            break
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
        silent = _silent_afterwards(recording)
    rise = max(slowest - usual, 0)
    detail = f"ms: {ms(slowest)} against {ms(usual)} with the receiver up"
    return Figures(
        {
            "rise of the slowest payment": Figure(round(rise * 1000), detail, _LOOK, rise / 2),
            "number of signals that stay away afterwards": counted(
                silent, "an exporter that stops for good at its first failure", waited=True
            ),
        }
    )


def _silent_afterwards(recording: Recording) -> list[str]:
    """An export that fails may be dropped, so each round makes new calls."""
    deadline = time.monotonic() + deadlines.RECOVERY
    silent = dict.fromkeys(recording.signals, "")
    while silent and time.monotonic() < deadline:
        for signal in list(silent):
            try:
                fence(recording, [signal])
                del silent[signal]
            except Failure as failure:
                silent[signal] = failure.seen
    return [f"{signal}: {seen}" for signal, seen in silent.items()]
