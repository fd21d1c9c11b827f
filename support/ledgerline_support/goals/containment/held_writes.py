"""A Redis that answers reads and holds up writes, as one does during a failover."""

from collections.abc import Iterator
from contextlib import contextmanager

from redis import ResponseError

from ledgerline_contracts import deadlines
from ledgerline_contracts.events import RATES_KEY
from ledgerline_support.common.errors import Skipped
from ledgerline_support.stack.faults import Faults


@contextmanager
def without_rates_or_writes(faults: Faults) -> Iterator[None]:
    """With no cached rates, fx has something to write while a payment waits."""
    redis = faults.stack.stores.redis
    rates, life = redis.get(RATES_KEY), redis.pttl(RATES_KEY)
    try:
        redis.client_unpause()
    except ResponseError:
        raise Skipped("This needs to pause Redis. Let REDIS_URL's user run CLIENT PAUSE.") from None
    with faults.window("Redis holds up writes"):
        try:
            redis.delete(RATES_KEY)
            # It ends by itself, should the suite be killed.
            redis.client_pause(round(deadlines.RECOVERY * 1000), all=False)
            yield
        finally:
            redis.client_unpause()
            if rates and life > 0:
                redis.set(RATES_KEY, rates, px=life, nx=True)
