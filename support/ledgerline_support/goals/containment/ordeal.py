"""Plays a schedule of faults under load, and judges what is left."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import cast

from ledgerline_contracts import SERVICES, deadlines
from ledgerline_contracts.events import STREAM
from ledgerline_contracts.services import CONSUMERS
from ledgerline_support.client.cases import require_answer
from ledgerline_support.common.errors import Failure
from ledgerline_support.common.notes import Notes
from ledgerline_support.common.plots import Window
from ledgerline_support.oracle.bank import Bank, Payment
from ledgerline_support.oracle.books import Books
from ledgerline_support.oracle.consumer_check import require_nothing_removed
from ledgerline_support.oracle.reconciliation import reconcile
from ledgerline_support.stack.connections import Connections
from ledgerline_support.stack.faults import Fault, Faults
from ledgerline_support.stack.links import LinkFault, Trap
from ledgerline_support.traffic.background import Sample, Traffic, timeline
from ledgerline_support.traffic.mix import requests

from .crashes import burst_under_way, repeat_booked_keys
from .outages import require_recovery
from .schedules import CUT, Blow, Schedule, describe, rounds, shrink

_ACCOUNTS = 4
_SHRINKING_SECONDS = 90


@dataclass
class Outcome:
    failure: Failure | None


def undergo(faults: Faults, notes: Notes, schedule: Schedule, rate: float) -> Outcome:
    """A failure comes with the shortest schedule that was seen to cause one."""
    if not (failure := _failure_of(faults, notes, schedule, rate)):
        return Outcome(None)
    failures, give_up_at = [failure], time.monotonic() + _SHRINKING_SECONDS

    def fails(shorter: Schedule) -> bool:
        if time.monotonic() > give_up_at:
            return False
        if found := _failure_of(faults, Notes(), shorter, rate):
            failures.append(found)
            _start_afresh(faults)
        return bool(found)

    _start_afresh(faults)
    # A stack that now fails with no fault at all would make every schedule look guilty.
    shortest = schedule if fails([]) else shrink(schedule, fails)
    # The long run's failure is kept if the short one's might be put down to the host.
    if shortest is not schedule and failures[-1].margin is None:
        failure = failures[-1]
    failure.seen += f"\nSchedule: {describe(shortest)} ({len(shortest)} of {len(schedule)} faults)"
    return Outcome(failure)


def _failure_of(faults: Faults, notes: Notes, schedule: Schedule, rate: float) -> Failure | None:
    books = Books(faults.stack, Bank(faults.stack.api()))
    books.stream.skip_to_end()
    try:
        _play(books, faults, notes, schedule, rate)
    except Failure as failure:
        return failure
    return None


def _play(books: Books, faults: Faults, notes: Notes, schedule: Schedule, rate: float) -> None:
    bank, earlier = books.bank, len(faults.windows)
    bank.open_many(_ACCOUNTS)
    bursts: list[Payment] = []
    with Traffic(bank.api, requests(bank.accounts), rate, seconds=3600) as traffic:
        for blows in rounds(schedule):
            traffic.await_successes(1)
            bursts += burst_under_way(bank)
            _strike(faults, blows)
        require_recovery(bank)
        traffic.await_successes(1)
        traffic.stop()
    windows = faults.windows[earlier:]
    bank.record(traffic.samples)
    samples = [Sample(it.pending.operation, it.pending.future.result(), {}) for it in bursts]
    for sample in [*traffic.samples, *samples]:
        _require_answered(sample, windows)
    for payment, sample in zip(bursts, samples, strict=True):
        if sample.exchange.status:
            payment.answer()
    repeat_booked_keys(bank)
    booked = reconcile(books, deadlines.RECOVERY)
    require_nothing_removed(books)
    notes.plots.append(timeline([*traffic.samples, *samples], windows))
    unknown = sum(attempt.uncertain for attempt in bank.journal)
    notes.evidence.append(f"bookings reconciled: {booked}; outcome unknown at first: {unknown}")


def _strike(faults: Faults, blows: list[Blow]) -> None:
    with faults.window(describe(blows)):
        for blow in blows:
            if len(blow.target) == 2:
                link = faults.links[blow.target[0], blow.target[1]]
                link.arm(Trap(cast(LinkFault, blow.fault), lasts=True))
                if blow.fault == "resets":
                    link.reset()
            elif blow.fault == CUT:
                _CUTS[blow.target[0]](faults.stack.stores)
            else:
                faults.inflict(blow.target[0], cast(Fault, blow.fault))
        time.sleep(max(blow.seconds for blow in blows))
        faults.restore()


def _cut_postgres(stores: Connections) -> None:
    stores.rows(
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
        " WHERE datname = current_database() AND backend_type = 'client backend'"
        " AND application_name <> current_setting('application_name')"
    )


def _cut_redis(stores: Connections) -> None:
    for kind in ("normal", "pubsub"):
        stores.redis.client_kill_filter(_type=kind, skipme=True)


_CUTS: dict[str, Callable[[Connections], None]] = {"postgres": _cut_postgres, "redis": _cut_redis}


def _require_answered(sample: Sample, windows: list[Window]) -> None:
    exchange = sample.exchange
    met = [it for it in windows if it.start <= exchange.finished and exchange.started <= it.end]
    gateway_away = any(it.label.startswith("gateway ") for it in met)
    # One fault after another can use up each of a payment's time-outs in turn.
    worn_down = exchange.timed_out and len(met) > 2
    if exchange.status or not (gateway_away or worn_down):
        require_answer(sample.answer(), f"{sample.operation.status} or 503 or 504", " amid faults")


def _start_afresh(faults: Faults) -> None:
    """New processes, and no entry left over for a consumer."""
    faults.restart(SERVICES)
    redis = faults.stack.stores.redis
    for group in CONSUMERS:
        redis.xgroup_setid(STREAM, group, "$")
        while pending := redis.xpending_range(STREAM, group, "-", "+", 1_000):
            redis.xack(STREAM, group, *(it["message_id"] for it in pending))
