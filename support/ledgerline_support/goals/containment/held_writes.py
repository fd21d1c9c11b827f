"""A Redis that answers reads and holds up writes, as one does during a failover."""

from collections.abc import Iterator
from contextlib import contextmanager

from redis import ResponseError

from ledgerline_contracts import deadlines
from ledgerline_contracts.events import RATES_KEY
from ledgerline_support.common.errors import Skipped
from ledgerline_support.stack.connections import Connections
from ledgerline_support.stack.faults import Faults


@contextmanager
def writes_held(stores: Connections, seconds: float) -> Iterator[None]:
    """It ends by itself after `seconds`, should the suite be killed."""
    try:
        stores.redis.client_unpause()
    except ResponseError:
        raise Skipped("This needs to pause Redis. Let REDIS_URL's user run CLIENT PAUSE.") from None
    stores.redis.client_pause(round(seconds * 1000), all=False)
    try:
        yield
    finally:
        stores.redis.client_unpause()


@contextmanager
def without_rates_or_writes(faults: Faults) -> Iterator[None]:
    """With no cached rates, fx has something to write while a payment waits."""
    stores = faults.stack.stores
    rates, life = stores.redis.get(RATES_KEY), stores.redis.pttl(RATES_KEY)
    with faults.window("Redis holds up writes"):
        try:
            stores.redis.delete(RATES_KEY)
            with writes_held(stores, deadlines.RECOVERY):
                yield
        finally:
            if rates and life > 0:
                stores.redis.set(RATES_KEY, rates, px=life, nx=True)
