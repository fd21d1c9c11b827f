"""6.1, 6.2 and 6.7: where a wait shows, and in what shape."""

from collections.abc import Iterator

from ledgerline_contracts import ChaosConfig, operations
from ledgerline_support.client.api import Api
from ledgerline_support.common.stats import median
from ledgerline_support.goals.timed_calls import (
    seconds_of,
    send_purchases,
    send_score,
    send_screening,
)
from ledgerline_support.oracle.bank import Bank

from .arms import Reading, duration


def where_the_delay_shows(bank: Bank, at_once: int) -> Iterator[Reading]:
    scores = seconds_of([send_score(bank.api) for _ in range(at_once)])
    yield duration("fastest score", min(scores))
    yield duration("slowest score", max(scores))
    yield duration("fastest payment", min(seconds_of(send_purchases(bank))))
    screenings = (send_screening(bank.api) for _ in range(5))
    yield duration("median screening", median(seconds_of(screenings)))
    reads = (bank.api.send(operations.GET_ACCOUNT, id=bank.account.id) for _ in range(5))
    yield duration("median read", median(seconds_of(reads)))


def screening_tail(api: Api, config: ChaosConfig, calls: int) -> Iterator[Reading]:
    half_delay = config.flags["tail_latency"].delay_ms / 2 / 1000
    latencies = seconds_of(send_screening(api) for _ in range(calls))
    marks = "".join("S" if it > median(latencies) + half_delay else "." for it in latencies)
    yield duration("median screening", median(latencies))
    yield Reading("number of slow screenings", marks.count("S"), noise="either", margin=half_delay)
    longest = max(map(len, marks.split("S")))
    yield Reading("longest run of fast screenings", longest, noise="either", margin=half_delay)


def scores_beside_health_checks(api: Api, at_once: int) -> Iterator[Reading]:
    scores = [send_score(api) for _ in range(at_once)]
    health = operations.HEALTH["risk"]
    checks = seconds_of([api.send(health)])
    while not all(score.done() for score in scores):
        checks += seconds_of([api.send(health)])
    yield duration("slowest score", max(seconds_of(scores)))
    yield duration("slowest health check", max(checks))
