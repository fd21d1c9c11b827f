"""G8: the same traffic on a clean stack and in the nightmare."""

import time
from dataclasses import dataclass

from ledgerline_contracts import preset

from ..books.consumer_check import require_drained
from ..load.mix import requests
from ..load.traffic import Traffic, timeline
from ..plots import Bars, Window
from ..world import World
from .outages import CALL_NAMES, UsualCalls


def mixed_traffic(world: World, rate: float, seconds: float, warmup: float = 0) -> Traffic:
    plan = requests(world.bank, also_read=world.stack.manifest.sample_account_ids)
    traffic = Traffic(world, plan, rate, seconds, warmup)
    traffic.finish()
    traffic.require_delivered()
    return traffic


@dataclass
class Nightmare:
    clean: Traffic
    degraded: Traffic

    @classmethod
    def run(cls, world: World, rate: float, clean_seconds: float, seconds: float) -> "Nightmare":
        # The first calls of each kind are slow in any runtime, and would count as the clean p95.
        UsualCalls.make(world, "on a clean stack").require_succeeded(CALL_NAMES)
        clean = mixed_traffic(world, rate, clean_seconds)
        clean.require_no_errors()
        started = time.monotonic()
        world.chaos.set(preset("nightmare"))
        degraded = mixed_traffic(world, rate, seconds)
        window = Window("nightmare", started, time.monotonic())
        p95 = {"clean": clean.result.percentile(95), "nightmare": degraded.result.percentile(95)}
        world.plots.append(timeline(clean.samples + degraded.samples, [window]))
        world.plots.append(Bars("p95", "ms", {arm: it * 1000 for arm, it in p95.items()}))
        world.evidence += [f"clean: {clean.summary()}", f"nightmare: {degraded.summary()}"]
        return cls(clean, degraded)


def require_healthy_after_reset(world: World, seconds: float) -> None:
    started = time.monotonic()
    world.chaos.set(preset("clean"))

    def healthy() -> None:
        UsualCalls.make(world, "after the reset").require_succeeded(CALL_NAMES)

    patience = world.stack.patience
    for check in (healthy, lambda: require_drained(world)):
        patience.eventually("recovery", check, round(seconds - (time.monotonic() - started), 1))
    world.evidence.append(f"healthy {time.monotonic() - started:.1f} s after the reset")
