"""Builds backlogs for the consumers, and times their work."""

import time
from collections.abc import Sequence

from ledgerline_contracts import Booking, deadlines, operations
from ledgerline_contracts.events import STREAM
from ledgerline_contracts.services import CONSUMERS
from ledgerline_support.common.errors import require
from ledgerline_support.common.stats import median
from ledgerline_support.common.waiting import eventually
from ledgerline_support.evidence.backlog import backlog, longest_backlog
from ledgerline_support.oracle.books import Books
from ledgerline_support.oracle.consumer_check import (
    await_events,
    await_published,
    require_drained,
    with_time_for,
)
from ledgerline_support.stack.connections import Connections
from ledgerline_support.stack.faults import Faults

from .payments import book_many


def await_idle(
    books: Books, seconds: float = deadlines.CONSUMERS_CURRENT, groups: Sequence[str] = CONSUMERS
) -> None:
    """Returns once the consumers are done with every booking so far."""
    await_published(books, [it.booking for it in books.bank.journal if it.booking], seconds)
    seconds = with_time_for(longest_backlog(books.stores), seconds)
    await_events(books, lambda: require_drained(books.stores, groups), seconds)


def pay_past_frozen_consumers(books: Books, faults: Faults, count: int) -> list[Booking]:
    """Leaves the consumers frozen, with `count` events that neither has been handed."""
    await_idle(books)
    for consumer in CONSUMERS:
        faults.inflict(consumer, "frozen")
    # A read that is still open would take the first event alone, in place of a whole batch.
    for client in books.stores.redis.client_list():
        if client["cmd"] == "xreadgroup":
            books.stores.redis.client_unblock(client["id"])
    bookings = book_many(books.bank, count, operations.LEDGER_PAY)
    await_published(books, bookings)
    return bookings


def working_times(stores: Connections, events: int) -> dict[str, float]:
    """The least that each consumer can have taken from its first read, before which it recovers."""
    began: dict[str, float] = {}
    took: dict[str, float] = dict.fromkeys(CONSUMERS, 0.0)
    working = list(CONSUMERS)

    def all_drained() -> None:
        for group in list(working):
            asked_at, behind = time.monotonic(), backlog(stores, group)
            if not behind.total:
                working.remove(group)
            elif behind.undelivered < events:
                took[group] = max(asked_at - began.setdefault(group, time.monotonic()), 0)
        require_drained(stores, working)

    eventually(all_drained, with_time_for(events, deadlines.RECOVERY))
    return took


def pickup_times(books: Books, times: int) -> dict[str, float]:
    """How long each idle consumer takes to read a repeat of the latest event, as a median."""
    seconds: dict[str, list[float]] = {group: [] for group in CONSUMERS}

    def both_have_read() -> None:
        for group in list(waiting):
            # The last look that found it unread is the least that it can have taken.
            asked_at = time.monotonic()
            if backlog(books.stores, group).undelivered:
                seconds[group][-1] = asked_at - added_at
            else:
                waiting.remove(group)
        require(not waiting, "both consumers read a new entry", f"{waiting} did not")

    for _ in range(times):
        await_idle(books)
        books.stream.add(books.stream.entries[-1])
        added_at, waiting = time.monotonic(), list(CONSUMERS)
        for taken in seconds.values():
            taken.append(0.0)
        eventually(both_have_read, deadlines.CONSUMERS_CURRENT)
    return {group: median(taken) for group, taken in seconds.items()}


def lose_groups(books: Books, faults: Faults, count: int) -> None:
    """Redis comes back without the groups, under consumers that have run all along."""
    redis = books.stores.redis
    faults.stack.part("redis")
    await_idle(books)
    seen_up_to = books.stream.position
    pay_past_frozen_consumers(books, faults, count)
    for group in CONSUMERS:
        redis.xgroup_destroy(STREAM, group)
    faults.inflict("redis", "stopped")
    faults.restore("redis")
    faults.restore()
    missing = list(CONSUMERS)

    def created() -> None:
        for group in redis.xinfo_groups(STREAM):
            if group["name"] in missing:
                missing.remove(group["name"])
                # Spares it the events of earlier scenarios, and never moves it back.
                if _order(group["last-delivered-id"]) < _order(seen_up_to):
                    redis.xgroup_setid(STREAM, group["name"], seen_up_to)
        look = "what a consumer does on the error NOGROUP"
        require(not missing, "each consumer creates its group again", f"not {missing}", look)

    try:
        eventually(created, deadlines.RECOVERY)
    finally:
        for group in missing:
            redis.xgroup_create(STREAM, group, seen_up_to)


def start_without_stream(books: Books, faults: Faults) -> None:
    """As at the very first start, when ledger has published nothing."""
    redis, aside = books.stores.redis, f"suite:{STREAM}"
    await_idle(books)
    for consumer in CONSUMERS:
        faults.inflict(consumer, "killed")
    redis.rename(STREAM, aside)
    try:
        faults.restore()
        eventually(lambda: require_drained(books.stores, CONSUMERS), deadlines.RECOVERY)
    finally:
        redis.rename(aside, STREAM)


def _order(entry_id: str) -> list[int]:
    return [int(part) for part in entry_id.split("-")]
