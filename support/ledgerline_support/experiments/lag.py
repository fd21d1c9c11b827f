"""6.11: the two groups' backlogs after a burst of bookings."""

import time
from collections.abc import Iterator

from ledgerline_contracts import deadlines
from ledgerline_contracts.services import CONSUMERS

from ..books.consumer_check import await_drained, await_published
from ..probes.backlog import backlog
from ..waiting import wait_until
from ..world import World
from .arms import Reading, duration

_LOOK_AFTER = 2 * deadlines.CONSUMER_PICKUP


def backlogs_after_a_burst(world: World, count: int) -> Iterator[Reading]:
    await_drained(world)
    started = time.monotonic()
    await_published(world, world.bank.book_all([world.bank.payload(world.account)] * count))
    wait_until(lambda: not any(backlog(world.stores, it).total for it in CONSUMERS), _LOOK_AFTER)
    for group in CONSUMERS:
        yield Reading(
            f"backlog of {group}",
            backlog(world.stores, group).total,
            noise="either",
            margin=_LOOK_AFTER / 4,
        )
    await_drained(world)
    yield duration("time to drain", time.monotonic() - started)
