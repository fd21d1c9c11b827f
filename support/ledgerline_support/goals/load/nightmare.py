"""G8: the same traffic on a clean stack and in the nightmare."""

import time
from dataclasses import dataclass

from ledgerline_contracts import preset
from ledgerline_support.client.chaos import ChaosControl
from ledgerline_support.common.notes import Notes
from ledgerline_support.common.plots import Bars, Window
from ledgerline_support.common.waiting import eventually
from ledgerline_support.goals.containment.outages import CALL_NAMES, UsualCalls
from ledgerline_support.oracle.books import Books
from ledgerline_support.oracle.consumer_check import require_drained
from ledgerline_support.traffic.background import Traffic, timeline
from ledgerline_support.traffic.mix import requests


def mixed_traffic(books: Books, rate: float, seconds: float, warmup: float = 0) -> Traffic:
    plan = requests(books.bank.accounts, also_read=books.stack.manifest.sample_account_ids)
    with Traffic(books.api, plan, rate, seconds, warmup) as traffic:
        traffic.finish()
    books.bank.record(traffic.samples)
    traffic.require_delivered()
    return traffic


@dataclass
class Nightmare:
    clean: Traffic
    degraded: Traffic

    @classmethod
    def run(
        cls,
        books: Books,
        chaos: ChaosControl,
        notes: Notes,
        rate: float,
        clean_seconds: float,
        seconds: float,
    ) -> "Nightmare":
        # The first calls of each kind are slow in any runtime, and would count as the clean p95.
        UsualCalls.make(books.bank, "on a clean stack").require_succeeded(CALL_NAMES)
        clean = mixed_traffic(books, rate, clean_seconds)
        clean.require_no_errors()
        started = time.monotonic()
        chaos.set(preset("nightmare"))
        degraded = mixed_traffic(books, rate, seconds)
        window = Window("nightmare", started, time.monotonic())
        p95 = {"clean": clean.result.percentile(95), "nightmare": degraded.result.percentile(95)}
        notes.plots.append(timeline(clean.samples + degraded.samples, [window]))
        notes.plots.append(Bars("p95", "ms", {arm: it * 1000 for arm, it in p95.items()}))
        notes.evidence += [f"clean: {clean.summary()}", f"nightmare: {degraded.summary()}"]
        return cls(clean, degraded)


def require_healthy_after_reset(
    books: Books, chaos: ChaosControl, notes: Notes, seconds: float
) -> None:
    started = time.monotonic()
    chaos.set(preset("clean"))

    def healthy() -> None:
        UsualCalls.make(books.bank, "after the reset").require_succeeded(CALL_NAMES)

    for check in (healthy, lambda: require_drained(books.stores)):
        eventually(check, round(seconds - (time.monotonic() - started), 1))
    notes.evidence.append(f"healthy {time.monotonic() - started:.1f} s after the reset")
