"""How far a consumer group is behind the stream."""

from typing import NamedTuple

from ledgerline_contracts.events import STREAM
from ledgerline_support.common.errors import Failure
from ledgerline_support.stack.connections import Connections

_COUNT_UP_TO = 2_000


class Backlog(NamedTuple):
    undelivered: int
    unacknowledged: int

    @property
    def total(self) -> int:
        return self.undelivered + self.unacknowledged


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
