"""Holds a service up at a write in Postgres, and breaks it there."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from uuid import UUID

from ledgerline_contracts import Booking, Service, deadlines
from ledgerline_contracts.events import STREAM
from ledgerline_contracts.services import CONSUMERS
from ledgerline_support.client.api import Api, new_key
from ledgerline_support.common.errors import Failure, Inconclusive
from ledgerline_support.common.waiting import eventually, wait_until
from ledgerline_support.evidence.backlog import groups_behind
from ledgerline_support.evidence.locks import (
    LONGEST_HOLD,
    HeldLocks,
    Table,
    Waiter,
    locked_tables,
    own_tables,
)
from ledgerline_support.oracle.books import Books
from ledgerline_support.oracle.consumer_check import require_insights, require_notifications
from ledgerline_support.oracle.reconciliation import reconcile
from ledgerline_support.oracle.rows import booked_rows
from ledgerline_support.stack.faults import Fault, Faults

from .backlogs import await_idle, pay_past_frozen_consumers

# As Redis counts them. This is past any limit that a consumer might set itself.
_MANY_DELIVERIES = 1_000
_APPLIED: tuple[Callable[[Api, UUID, list[Booking]], None], ...] = (
    require_insights,
    require_notifications,
)


def _at_work(books: Books) -> list[Service]:
    """An empty backlog does not tell, since a consumer may acknowledge before it writes."""
    working, account = groups_behind(books.stores), books.bank.account.id
    rows = booked_rows(books.stores, [account])[account]
    for consumer, require_applied in zip(CONSUMERS, _APPLIED, strict=True):
        if consumer not in working:
            try:
                require_applied(books.api, account, rows)
            except Failure:
                working.append(consumer)
    return working


class _HeldConsumers:
    def __init__(self, books: Books, held: HeldLocks, ledger: str) -> None:
        self._books, self._held, self._ledger = books, held, ledger

    def all_wait(self) -> bool:
        """Whether there is a held write for each consumer that has work left."""
        theirs = [it for it in self._held.queue() if it.application_name != self._ledger]
        return len(theirs) >= len(CONSUMERS) or len(theirs) >= len(_at_work(self._books))

    def await_writes(self) -> bool:
        return wait_until(self.all_wait, deadlines.RECOVERY, longest_pause=0.02)

    def cut_off(self) -> bool:
        """Whether a consumer's write was among those that were cut off."""
        self._held.cut_off(waiters := self._held.queue())
        return any(it.application_name != self._ledger for it in waiters)


@contextmanager
def _consumers_held(books: Books, faults: Faults, count: int) -> Iterator[_HeldConsumers]:
    """No booking is under way meanwhile, so the locks may be held for long."""
    ledger = books.stack.health("ledger").instance_id
    pay_past_frozen_consumers(books, faults, count)
    with locked_tables(books.stack, [("fx_rates",), *own_tables(books.stores)]) as held:
        faults.restore()
        consumers = _HeldConsumers(books, held, ledger)
        if not consumers.await_writes() and groups_behind(books.stores):
            raise Inconclusive("The consumers were never both seen at a write in Postgres.")
        yield consumers


def end_consumers_mid_write(books: Books, faults: Faults, count: int, fault: Fault) -> None:
    with _consumers_held(books, faults, count) as consumers:
        for consumer in CONSUMERS:
            faults.inflict(consumer, fault)
        consumers.cut_off()


def cut_consumers_writes(books: Books, faults: Faults, times: int, seconds: float) -> int:
    """Cuts each attempt to write one event, until `times` or `seconds` are reached."""
    redis, cuts = books.stores.redis, 0
    with faults.window("writes cut"), _consumers_held(books, faults, 1) as consumers:
        give_up_at = time.monotonic() + seconds
        # A consumer that tries again only every few seconds may go by Redis's count.
        for group in CONSUMERS:
            for it in redis.xpending_range(STREAM, group, "-", "+", 10):
                claim = (STREAM, group, it["consumer"], 0, [it["message_id"]])
                redis.xclaim(*claim, retrycount=_MANY_DELIVERIES, justid=True)
        while consumers.cut_off():
            cuts += 1
            if cuts == times or time.monotonic() > give_up_at or not consumers.await_writes():
                break
    return cuts


def break_each_write(books: Books, faults: Faults) -> list[str]:
    """Breaks a payment's work at each table in turn, and says what was done where.

    Work that takes two commits is thereby broken between them, whichever table comes first.
    """
    for service in ("ledger", *CONSUMERS):
        faults.stack.part(service)
    await_idle(books)
    done: list[str] = []

    def attempt(table: Table) -> None:
        done.append(_break_at(books, faults, table))

    for table in [("accounts",), ("transactions",), *own_tables(books.stores)]:
        with faults.window(f"write to {table[-1]} broken"):
            eventually(partial(attempt, table), deadlines.RECOVERY)
        faults.restore()
        reconcile(books, deadlines.RECOVERY)
    return done


def _break_at(books: Books, faults: Faults, table: Table) -> str:
    bank, ledger = books.bank, books.stack.health("ledger").instance_id
    with locked_tables(books.stack, [table]) as held:
        payment = bank.send(bank.purchases(bank.account, 1)[0], key=new_key())

        def all_done() -> bool:
            # A payment that fails before it meets the lock raises here, and is tried again.
            published = payment.done() and payment.answer().data.id in books.stream.events()
            return published and not _at_work(books)

        def of_ledger(waiter: Waiter) -> bool:
            return waiter.application_name == ledger

        def in_place() -> bool:
            # Ledger's background work may have come to the table ahead of the booking.
            if ledgers := [it for it in held.queue() if of_ledger(it)]:
                return payment.done() or any(it.under_way for it in ledgers)
            return _HeldConsumers(books, held, ledger).all_wait()

        if not held.hold_unnoticed_until(all_done, deadlines.RECOVERY):
            raise Failure("a booking reaches both consumers", "it has not", "their logs")
        held.hold_until(in_place, LONGEST_HOLD / 2)
        waiters, victims = held.queue(), set[str]()
        # A kill further into a transaction would undo no more than the one at its first write.
        for waiter in (it for it in waiters if not it.has_written):
            victims |= {"ledger"} if of_ledger(waiter) else set(_at_work(books))
        for victim in victims:
            faults.inflict(victim, "killed")
        held.cut_off(waiters)
    payment.answer()
    outcome = "cut off" if waiters else "not written"
    return f"{table[-1]}: {' and '.join(sorted(victims)) + ' killed' if victims else outcome}"
