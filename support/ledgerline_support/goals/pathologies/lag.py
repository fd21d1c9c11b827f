"""6.11: the two groups' backlogs after a burst of bookings."""

import time
from collections.abc import Iterator

from ledgerline_contracts import deadlines
from ledgerline_contracts.services import CONSUMERS
from ledgerline_support.common.errors import require
from ledgerline_support.common.figures import Figure
from ledgerline_support.common.waiting import wait_until
from ledgerline_support.evidence.backlog import backlog
from ledgerline_support.oracle.books import Books
from ledgerline_support.oracle.consumer_check import await_drained, await_published

from .arms import Reading, duration

_EVENTS_PER_SECOND = 50
# A relay may send many events at once, so even a quick consumer has a backlog for a moment.
_LASTING = 1.5


def backlogs_after_a_burst(books: Books, count: int) -> Iterator[Reading]:
    await_drained(books.stores)
    # What the rules give a consumer on a clean stack.
    enough = deadlines.CONSUMER_PICKUP + count / _EVENTS_PER_SECOND
    started = time.monotonic()
    await_published(books, books.bank.book_all([books.bank.payload(books.bank.account)] * count))
    wait_until(lambda: not any(backlog(books.stores, it).total for it in CONSUMERS), enough)
    for group in CONSUMERS:
        yield Reading(
            f"backlog of {group}",
            backlog(books.stores, group).total,
            noise="either",
            margin=enough / 4,
        )
    await_drained(books.stores)
    yield duration("time to drain", time.monotonic() - started)


def let_a_backlog_build(books: Books, count: int) -> None:
    """Returns once the backlog has lasted long enough for insights to have read all of it."""
    await_drained(books.stores)
    await_published(books, books.bank.book_all([books.bank.payload(books.bank.account)] * count))
    require(
        not wait_until(lambda: not backlog(books.stores, "insights").total, _LASTING),
        f"some of {count} events still wait for insights after {_LASTING:g} s",
        "none",
        "slow_consumer in insights",
        margin=1,
    )


def seconds_to_drain(books: Books) -> Figure:
    started = time.monotonic()
    wait_until(lambda: not backlog(books.stores, "insights").total, deadlines.CONSUMERS_CURRENT)
    look = "whether insights reads the flag anew for each event, not once for a batch"
    return Figure(round(time.monotonic() - started, 2), "s", look, margin=1)
