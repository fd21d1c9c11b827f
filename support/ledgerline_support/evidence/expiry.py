"""The life of the cached exchange rates."""

from ledgerline_contracts.events import RATES_KEY
from ledgerline_support.common.errors import require
from ledgerline_support.stack.connections import Connections

_NEVER_EXPIRES = -1


def rates_life(stores: Connections) -> float:
    """The seconds until the key expires; 0 if it is gone."""
    left: int = stores.redis.pttl(RATES_KEY)
    require(left != _NEVER_EXPIRES, f"{RATES_KEY} expires", "it has no expiry", "how fx sets it")
    return max(left, 0) / 1000
