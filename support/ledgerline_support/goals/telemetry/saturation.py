"""Whether some series follows a resource that the suite strains. Its name is never judged."""

import re
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace

from ledgerline_contracts import SERVICES, Account, Service, operations
from ledgerline_support.common.errors import require
from ledgerline_support.common.figures import Figure
from ledgerline_support.common.waiting import wait_until
from ledgerline_support.evidence.backlog import backlog
from ledgerline_support.evidence.locks import LONGEST_HOLD, locked_accounts
from ledgerline_support.evidence.telemetry.conventions import bytes_per_unit, seconds_per_unit
from ledgerline_support.evidence.telemetry.recording import ARRIVAL, Recording, Series, SeriesKey
from ledgerline_support.evidence.telemetry.records import Point
from ledgerline_support.goals.timed_calls import seconds_of, send_score
from ledgerline_support.oracle.bank import Bank
from ledgerline_support.oracle.consumer_check import await_drained
from ledgerline_support.stack.faults import Faults

from .counts import series_name
from .strain import OBEYS_FLAGS, strained

_POOL = 2
_HOLD = LONGEST_HOLD - 0.15
# A busy host can use up a hold before the payments have reached the pool.
_ATTEMPTS = 3
_MIB_A_SCORE = 4


def _gauges(before: Series, after: Series) -> Iterator[tuple[SeriesKey, Point, float]]:
    """Each gauge, with what it read before. One that was absent read 0."""
    for key, point in after.items():
        if point.kind == "gauge":
            yield key, point, before[key].value if key in before else 0


def _found(recording: Recording, service: Service, points: Sequence[Point], look: str) -> Figure:
    if not (points or recording.metrics([service])[service]):
        look = recording.advice_on_silence(service, "metrics")
    return Figure(len(points), ", ".join(map(series_name, points[:3])), look, ARRIVAL / 2)


@dataclass(frozen=True)
class _Hold:
    """Ledger's metrics around a time in which the suite held up payments inside Postgres."""

    before: Series
    during: Series
    after: Series
    # How many of them had a connection, and whether those had it early in the hold.
    inside: int
    prompt: bool


def showing_the_pool(recording: Recording, bank: Bank, waiting: int) -> Figure:
    """The numbers of callers that wait, that have a connection and that are in flight differ."""
    accounts = bank.open_many(waiting + _POOL, balance=0)
    found: list[Point] = []
    prompt = 0
    for _ in range(_ATTEMPTS):
        with strained(recording.stack, f"pool_starvation:size={_POOL}"):
            hold = _hold(recording, bank, accounts)
        seen = f"{hold.inside} bookings had a connection at once"
        require(hold.inside <= _POOL, "ledger's pool shrinks when told to", seen, OBEYS_FLAGS)
        prompt += hold.prompt
        # The outbox's relay may wait for the same pool.
        found = [
            point
            for key, point, was in _gauges(hold.before, hold.during)
            if point.value in (waiting, waiting + 1)
            if max(was, hold.after[key].value if key in hold.after else 0) <= 1
        ]
        spent = _time_spent(hold.before, hold.after)
        waits = [key for key in spent if spent[key] > waiting * _HOLD / 4]
        if waits and not found:
            # Requests and statements take as long when the pool has room. A wait for it does not.
            roomy = _hold(recording, bank, accounts)
            usual = _time_spent(roomy.before, roomy.after)
            found = [hold.after[key] for key in waits if usual.get(key, 0) < spent[key] / 4]
        if found or not hold.after or prompt == 2:
            break
    figure = _found(
        recording,
        "ledger",
        found,
        "ledger's pool. Add a gauge of the callers that wait for a connection, or a histogram or "
        "counter of the time that they wait, with its unit. Connections in use do not show a queue",
    )
    return figure if prompt else replace(figure, margin=_HOLD / 4)


def _hold(recording: Recording, bank: Bank, accounts: Sequence[Account]) -> _Hold:
    before = recording.settled_metrics(["ledger"])["ledger"]
    with locked_accounts(recording.stack, accounts) as held:
        release = time.monotonic() + _HOLD
        # Straight to ledger, so that they reach the pool early in the hold.
        sent = [bank.send(bank.deposit(it, 100), to=operations.LEDGER_PAY) for it in accounts]
        prompt = held.hold_until(lambda: len(held.waiters()) >= _POOL, _HOLD / 2)
        # The lock is held for a set time, so that a series has a known wait to show.
        held.hold_until(lambda: False, release - time.monotonic())
        inside, during = len(held.waiters()), recording.metrics(["ledger"])["ledger"]
    seconds_of(sent)
    return _Hold(before, during, recording.settled_metrics(["ledger"])["ledger"], inside, prompt)


def _time_spent(before: Series, after: Series) -> dict[SeriesKey, float]:
    return {
        key: (point.value - (before[key].value if key in before else 0)) * seconds_per_unit(point)
        for key, point in after.items()
        if point.kind != "gauge"
    }


def showing_the_backlog(recording: Recording, bank: Bank, events: int) -> Figure:
    """Any service may report it, as a number of entries or as the age of the oldest."""
    stores, booked = recording.stack.stores, 0
    await_drained(stores)
    before = recording.settled_metrics()
    risen: dict[tuple[Service, SeriesKey], Point] = {}

    def is_low(point: Point) -> bool:
        scale = seconds_per_unit(point)
        return point.value * scale < 0.25 if scale else point.value <= 2

    def is_high(point: Point) -> bool:
        if scale := seconds_per_unit(point):
            return point.value * scale >= 1
        return point.value % 1 == 0 and events / 2 <= point.value <= booked

    def fallen_again() -> list[Point]:
        now = recording.metrics({service for service, _ in risen})
        return [
            point
            for (service, key), point in risen.items()
            if key not in now[service] or is_low(now[service][key])
        ]

    def top_up() -> int:
        """Always some more, since a consumer that reads in batches soon has none left unread."""
        nonlocal booked
        missing = max(events - backlog(stores, "insights").total, 1)
        booked += len(bank.book_all(bank.purchases(bank.account, missing), at_once=4))
        time.sleep(recording.collector.metric_seconds)
        return backlog(stores, "insights").total

    with strained(recording.stack, "slow_consumer:delay_ms=700"):
        deepest = top_up()
        deadline = time.monotonic() + ARRIVAL
        while True:
            now = recording.metrics()
            # Not "was low": a gauge that is refreshed on a timer may still show an earlier backlog.
            risen |= {
                (service, key): point
                for service in SERVICES
                for key, point, was in _gauges(before[service], now[service])
                if point.value != was and is_high(point)
            }
            if _mentions_a_backlog(risen.values()) or time.monotonic() > deadline:
                break
            deepest = max(deepest, top_up())
    await_drained(stores)
    seen = f"a backlog of at most {deepest}"
    require(
        deepest >= events / 2, "insights falls behind when told to", seen, OBEYS_FLAGS, margin=1
    )
    return _found(
        recording,
        "insights",
        wait_until(fallen_again, ARRIVAL) if risen else [],
        "the consumers. Add a gauge of the group's `lag` plus its `pending`, from XINFO GROUPS, "
        "and read it at each collection, not in the loop that is stuck",
    )


def _mentions_a_backlog(points: Iterable[Point]) -> bool:
    """Only ends the search early: another gauge that happens to rise must not end it."""
    return any(re.search("lag|backlog|pending|behind|unack", it.name.lower()) for it in points)


def showing_memory(recording: Recording, faults: Faults, cleanup: ExitStack, mib: int) -> Figure:
    stack = recording.stack
    risk, api = stack.part("risk"), stack.api()
    before, resident = recording.settled_metrics(["risk"])["risk"], risk.memory()

    def restart_if_kept() -> None:
        # The contract lets it stay until a restart.
        if risk.memory() - resident > mib * 2**20 / 2:
            faults.inflict("risk", "killed")

    def following() -> list[Point]:
        now = recording.metrics(["risk"])["risk"]
        return [
            point
            for _, point, was in _gauges(before, now)
            for scale in [bytes_per_unit(point) or 1]
            if (point.value - was) * scale >= grown / 2 and point.value * scale <= 2 * risk.memory()
        ]

    cleanup.callback(restart_if_kept)
    with strained(stack, f"unbounded_cache:kib_per_request={_MIB_A_SCORE * 1024}:ceiling_mib=1024"):
        seconds_of(send_score(api) for _ in range(mib // _MIB_A_SCORE))
        grown = min(risk.memory() - resident, mib * 2**20)
        seen = f"{grown / 2**20:.0f} MiB more"
        require(grown > mib * 2**20 / 4, "risk keeps memory when told to", seen, OBEYS_FLAGS)
        found = wait_until(following, ARRIVAL, longest_pause=0.1)
    return _found(
        recording,
        "risk",
        found,
        "risk's own metrics. Add a gauge of its resident memory in bytes, as most libraries' "
        "process metrics do",
    )
