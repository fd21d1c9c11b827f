"""Kills parts at the moments that hurt."""

from collections.abc import Sequence
from itertools import cycle, islice

from ledgerline_contracts import Booking, deadlines
from ledgerline_contracts.services import CONSUMERS
from ledgerline_support.client.answers import Answer
from ledgerline_support.client.api import new_key
from ledgerline_support.common.notes import Notes
from ledgerline_support.common.waiting import wait_until
from ledgerline_support.evidence.locks import LONGEST_HOLD, locked_service_tables
from ledgerline_support.oracle.bank import Bank, Payment
from ledgerline_support.oracle.books import Books
from ledgerline_support.oracle.consumer_check import await_drained, await_published
from ledgerline_support.stack.faults import Faults
from ledgerline_support.traffic.background import Traffic, timeline
from ledgerline_support.traffic.mix import PAYMENTS_ONLY, requests

_SUCCESSES_BETWEEN_KILLS = 5
_BURST = 12


def kill_under_load(
    bank: Bank, faults: Faults, notes: Notes, victims: Sequence[str], rate: float
) -> Traffic:
    for victim in victims:
        faults.stack.part(victim)
    plan = requests(bank.accounts, PAYMENTS_ONLY)
    with Traffic(bank.api, plan, rate, seconds=3600) as traffic:
        for victim in victims:
            traffic.await_successes(_SUCCESSES_BETWEEN_KILLS)
            _kill_amid_a_burst(bank, faults, victim)
            faults.restore()
        traffic.await_successes(_SUCCESSES_BETWEEN_KILLS)
        traffic.stop()
    bank.record(traffic.samples)
    notes.plots.append(timeline(traffic.samples, faults.windows))
    journal = bank.journal
    notes.evidence.append(
        f"kills: {len(victims)}; payments acknowledged: {sum(bool(it.booking) for it in journal)}"
        f"; outcome unknown: {sum(it.uncertain for it in journal)}"
    )
    return traffic


def send_burst(bank: Bank, count: int) -> list[Payment]:
    """Over all of the scenario's accounts, every other one with a key."""
    burst = []
    for number, account in enumerate(islice(cycle(bank.accounts), count)):
        [payload] = bank.purchases(account, 1)
        burst.append(bank.send(payload, key=new_key() if number % 2 else None))
    return burst


def _kill_amid_a_burst(bank: Bank, faults: Faults, victim: str) -> None:
    """At a steady rate, most kills would fall between two payments."""
    burst = send_burst(bank, _BURST)
    wait_until(lambda: any(map(Payment.done, burst)), deadlines.ANSWER, longest_pause=0.002)
    faults.inflict(victim, "killed")
    for payment in burst:
        # Only a dead gateway may leave a caller with no answer at all.
        if payment.pending.future.result().status or victim != "gateway":
            payment.answer()


def repeat_booked_keys(bank: Bank) -> None:
    """The reconciliation then sees whether any of them got a second booking."""
    for attempt in [it for it in bank.journal if it.key and it.booking]:
        bank.insist(attempt)


def pay_past_frozen_consumers(books: Books, faults: Faults, count: int) -> list[Booking]:
    """Leaves the consumers frozen, with `count` events waiting for them."""
    await_drained(books.stores)
    for consumer in CONSUMERS:
        faults.inflict(consumer, "frozen")
    bookings = [books.bank.book(it) for it in books.bank.purchases(books.bank.account, count)]
    await_published(books, bookings)
    return bookings


def break_consumers_mid_write(
    books: Books, faults: Faults, notes: Notes, count: int, *, kill: bool
) -> None:
    pay_past_frozen_consumers(books, faults, count)
    with locked_service_tables(books.stack) as held:
        faults.restore()
        held.hold_until(lambda: len(held.waiters()) >= len(CONSUMERS), at_most=LONGEST_HOLD / 2)
        if kill:
            for consumer in CONSUMERS:
                faults.inflict(consumer, "killed")
        # Left alone, the statement of a dead client would still run once the lock is free.
        waiters = held.waiters()
        books.stores.rows("SELECT pg_terminate_backend(unnest(%s::int[]))", [waiters])
        held.hold_until(lambda: not set(waiters) & set(held.waiters()))
    notes.evidence.append(f"writes cut off in Postgres: {len(waiters)}")


def hold_up_both_checks(bank: Bank, faults: Faults, seconds: float) -> Answer[Booking]:
    faults.inflict("sanctions", "frozen")
    payment = bank.send(bank.payload(bank.account))
    wait_until(payment.done, seconds)
    faults.inflict("risk", "frozen")
    faults.restore("sanctions")
    wait_until(payment.done, seconds)
    faults.restore()
    return payment.answer()
