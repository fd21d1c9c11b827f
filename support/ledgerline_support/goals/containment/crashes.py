"""Kills parts while payments are on their way."""

from collections.abc import Sequence

from ledgerline_contracts import deadlines
from ledgerline_support.common.notes import Notes
from ledgerline_support.common.waiting import wait_until
from ledgerline_support.oracle.bank import Bank, Payment
from ledgerline_support.stack.faults import Faults
from ledgerline_support.traffic.background import Traffic, timeline
from ledgerline_support.traffic.mix import PAYMENTS_ONLY, requests

from .payments import send_burst

_SUCCESSES_BETWEEN_KILLS = 5
_BURST = 12


def kill_under_load(
    bank: Bank, faults: Faults, notes: Notes, rounds: Sequence[Sequence[str]], rate: float
) -> Traffic:
    """The victims of one round die together, and start again side by side."""
    for victim in {victim for victims in rounds for victim in victims}:
        faults.stack.part(victim)
    plan = requests(bank.accounts, PAYMENTS_ONLY)
    with Traffic(bank.api, plan, rate, seconds=3600) as traffic:
        for victims in rounds:
            traffic.await_successes(_SUCCESSES_BETWEEN_KILLS)
            burst = burst_under_way(bank)
            for victim in victims:
                faults.inflict(victim, "killed")
            for payment in burst:
                # Only a dead gateway may leave a caller with no answer at all.
                if payment.pending.future.result().status or "gateway" not in victims:
                    payment.answer()
            faults.restore()
        traffic.await_successes(_SUCCESSES_BETWEEN_KILLS)
        traffic.stop()
    bank.record(traffic.samples)
    notes.plots.append(timeline(traffic.samples, faults.windows))
    journal = bank.journal
    notes.evidence.append(
        f"kills: {sum(map(len, rounds))}; "
        f"payments acknowledged: {sum(bool(it.booking) for it in journal)}; "
        f"outcome unknown: {sum(it.uncertain for it in journal)}"
    )
    return traffic


def burst_under_way(bank: Bank) -> list[Payment]:
    """Returns at its first answer. At a steady rate, most faults would fall between payments."""
    burst = send_burst(bank, _BURST)
    wait_until(lambda: any(map(Payment.done, burst)), deadlines.ANSWER, longest_pause=0.002)
    return burst


def repeat_booked_keys(bank: Bank) -> None:
    """The reconciliation then sees whether any of them got a second booking."""
    booked = [it for it in bank.journal if it.key and it.booking]
    for start in range(0, len(booked), _BURST):
        for repeat in [bank.send(it.payload, key=it.key) for it in booked[start : start + _BURST]]:
            if repeat.answer().error:
                bank.insist(repeat.attempt)
