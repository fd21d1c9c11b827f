"""6.1, 6.2 and 6.7: where a wait shows, and in what shape."""

from collections.abc import Iterator

from ledgerline_contracts import deadlines, operations
from ledgerline_support.client.api import Api
from ledgerline_support.common.stats import median
from ledgerline_support.common.waiting import wait_until
from ledgerline_support.goals.timed_calls import (
    seconds_of,
    send_purchases,
    send_score,
    send_screening,
)
from ledgerline_support.oracle.bank import Bank

from .arms import Reading, duration

# A screening is slow if it takes this much longer than the fastest.
_SLOW = 0.1
_PROBE_PAUSE = 0.01


def scores_at_once(api: Api, count: int) -> Iterator[Reading]:
    """Risk's health is asked for again and again meanwhile."""
    scores = [send_score(api) for _ in range(count)]
    checks: list[float] = []

    def probe_until_all_are_done() -> bool:
        checks.extend(seconds_of([api.send(operations.HEALTH["risk"])]))
        return all(score.done() for score in scores)

    wait_until(probe_until_all_are_done, deadlines.ANSWER, _PROBE_PAUSE)
    yield duration("fastest score", min(seconds_of(scores)))
    yield duration("slowest score", max(seconds_of(scores)))
    yield duration("slowest health check", max(checks))


def payments_at_once(bank: Bank) -> Iterator[Reading]:
    yield duration("fastest payment", min(seconds_of(send_purchases(bank))))


def screenings_in_turn(api: Api, count: int, nth: int) -> Iterator[Reading]:
    """The beat is every `nth` call, from whichever call fits best."""
    latencies = seconds_of(send_screening(api) for _ in range(count))
    slow = [it > min(latencies) + _SLOW for it in latencies]
    first = max(range(nth), key=lambda start: sum(slow[start::nth]))
    on_the_beat = sum(slow[first::nth])
    yield duration("median screening", median(latencies))
    yield duration("fastest screening on the beat", min(latencies[first::nth]))
    yield Reading("number of slow screenings on the beat", on_the_beat, noise="up", margin=_SLOW)
    off_the_beat = sum(slow) - on_the_beat
    yield Reading("number of slow screenings off the beat", off_the_beat, noise="up", margin=_SLOW)
