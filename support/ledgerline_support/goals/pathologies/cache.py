"""6.12: the life of the cached rates, and what payments pay for it."""

import time
from collections.abc import Iterator

from ledgerline_contracts import ChaosConfig
from ledgerline_support.common.stats import median
from ledgerline_support.common.waiting import wait_until
from ledgerline_support.evidence.expiry import rates_life
from ledgerline_support.goals.timed_calls import seconds_of
from ledgerline_support.oracle.books import Books

from .arms import Reading


def cache_under_payments(
    books: Books, config: ChaosConfig, rate: float, seconds: float
) -> Iterator[Reading]:
    """Ends early once the key is refreshed ahead of its expiry: there is no more to see."""
    ttl, interval = config.rate_ttl_seconds, 1 / rate
    payload = books.bank.payload(books.bank.account, currency="USD")

    def pay() -> float:
        return seconds_of([books.bank.send(payload)])[0]

    # A first payment loads the key, should it have run out before we came.
    pay()
    warm = [pay() for _ in range(2)]
    cold: list[float] = []
    lives = [rates_life(books.stores)]
    end = time.monotonic() + seconds
    # Once the key is sure to outlast the watch, there is no more to see either.
    while time.monotonic() + (lives[-1] if cold else 0) < end:
        time.sleep(interval)
        life = rates_life(books.stores)
        if life > lives[-1]:
            break
        lives.append(life)
        # Near its end, the key is watched until it goes, so that no payment races the expiry.
        if life < 2 * interval and wait_until(lambda: not rates_life(books.stores), 2.5 * interval):
            lives.append(0)
            cold.append(pay())
        else:
            warm.append(pay())
        if (life := rates_life(books.stores)) > lives[-1] > 0:
            break
        lives.append(life)
    yield Reading("number of expiries", len(cold), noise="either", margin=ttl / 5)
    yield Reading(
        "least life left in the key", 100 * min(lives) / ttl, "%", noise="down", margin=ttl / 5
    )
    yield Reading(
        "most life left in the key", 100 * max(lives) / ttl, "%", noise="down", margin=ttl / 5
    )
    spike = 1000 * (min(cold) - median(warm)) if cold else 0
    yield Reading("spike after an expiry", spike, "ms", noise="either", margin=0.05)
