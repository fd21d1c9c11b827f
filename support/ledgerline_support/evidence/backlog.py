"""How far a consumer group is behind the stream."""

from contextlib import suppress
from typing import NamedTuple

from ledgerline_contracts.events import STREAM
from ledgerline_contracts.services import CONSUMERS, Service
from ledgerline_support.common.errors import Failure
from ledgerline_support.stack.connections import Connections

_COUNT_UP_TO = 2_000


class Backlog(NamedTuple):
    undelivered: int
    unacknowledged: int

    @property
    def total(self) -> int:
        return self.undelivered + self.unacknowledged


def longest_backlog(stores: Connections) -> int:
    """At most. A group that is missing, or too far behind to count, may have the whole stream."""
    with suppress(Failure):
        if (longest := max(backlog(stores, group).total for group in CONSUMERS)) < _COUNT_UP_TO:
            return longest
    return int(stores.redis.xlen(STREAM))


def groups_behind(stores: Connections) -> list[Service]:
    return [group for group in CONSUMERS if backlog(stores, group).total]


def backlog(stores: Connections, group: str) -> Backlog:
    """Entries are counted, since Redis's own `lag` can be null or wrong once one is deleted."""
    redis = stores.redis
    groups = redis.xinfo_groups(STREAM) if redis.exists(STREAM) else []
    for found in groups:
        if found["name"] == group:
            ahead = redis.xrange(STREAM, f"({found['last-delivered-id']}", count=_COUNT_UP_TO)
            return Backlog(len(ahead), int(found["pending"]))
    raise Failure(
        f"a consumer group {group!r} on the stream {STREAM}",
        f"the groups {[found['name'] for found in groups]}",
        f"XGROUP CREATE in {group}",
    )
