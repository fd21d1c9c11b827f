"""6.11: the two groups' backlogs after a burst of bookings."""

import time
from collections.abc import Iterator

from ledgerline_contracts import deadlines
from ledgerline_contracts.services import CONSUMERS
from ledgerline_support.common.waiting import wait_until
from ledgerline_support.evidence.backlog import backlog
from ledgerline_support.oracle.books import Books
from ledgerline_support.oracle.consumer_check import await_drained, await_published

from .arms import Reading, duration

_LOOK_AFTER = 2 * deadlines.CONSUMER_PICKUP


def backlogs_after_a_burst(books: Books, count: int) -> Iterator[Reading]:
    await_drained(books.stores)
    started = time.monotonic()
    await_published(books, books.bank.book_all([books.bank.payload(books.bank.account)] * count))
    wait_until(lambda: not any(backlog(books.stores, it).total for it in CONSUMERS), _LOOK_AFTER)
    for group in CONSUMERS:
        yield Reading(
            f"backlog of {group}",
            backlog(books.stores, group).total,
            noise="either",
            margin=_LOOK_AFTER / 4,
        )
    await_drained(books.stores)
    yield duration("time to drain", time.monotonic() - started)
