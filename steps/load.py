"""The baseline and the nightmare."""

from ledgerline_support.common.errors import require
from ledgerline_support.common.plots import Window
from ledgerline_support.common.text import ms
from ledgerline_support.goals.load.nightmare import (
    Nightmare,
    mixed_traffic,
    require_healthy_after_reset,
)
from ledgerline_support.traffic.background import Traffic, timeline
from steps.language.gherkin import then, when
from steps.language.world import World


@when(
    "mixed traffic runs at {rate:d} requests a second for {seconds:g} s,"
    " after {warmup:g} s of warm-up"
)
def baseline(world: World, rate: int, seconds: float, warmup: float) -> Traffic:
    traffic = mixed_traffic(world.books, rate, seconds, warmup)
    world.notes.evidence.append(traffic.summary())
    first = min(sample.exchange.started for sample in traffic.samples)
    world.notes.plots.append(timeline(traffic.samples, [Window("warm-up", first, first + warmup)]))
    return traffic


@then("no request fails")
def no_errors(world: World, traffic: Traffic) -> None:
    traffic.require_no_errors()


@then("p95 is under {limit:d} ms")
def fast_enough(world: World, traffic: Traffic, limit: int) -> None:
    p95 = traffic.result.percentile(95)
    look = "the latency plot in report.html, and what the slowest calls wait for"
    require(p95 < limit / 1000, f"p95 is under {limit} ms", ms(p95), look, margin=limit / 2000)


@when(
    "mixed traffic runs at {rate:d} requests a second for {clean:g} s clean"
    " and {seconds:g} s in the nightmare"
)
def nightmare(world: World, rate: int, clean: float, seconds: float) -> Nightmare:
    return Nightmare.run(world.books, world.chaos, world.notes, rate, clean, seconds)


@then("p95 is at least {factor:g} times that of the clean run")
def degraded(world: World, run: Nightmare, factor: float) -> None:
    clean, slow = run.clean.result.percentile(95), run.degraded.result.percentile(95)
    expected = f"the nightmare's p95 is at least {factor:g} times the clean {ms(clean)}"
    look = "whether the flags work together"
    require(slow >= factor * clean, expected, ms(slow), look, margin=0.25)


@then("at least {percent:d}% of the requests succeed")
def mostly_succeed(world: World, run: Nightmare, percent: int) -> None:
    samples = run.degraded.samples
    failed = [sample.exchange for sample in samples if not sample.succeeded]
    seen = f"{len(failed)} of {len(samples)} failed, such as:\n{failed[0] if failed else ''}"
    holds = 100 * len(failed) <= (100 - percent) * len(samples)
    require(holds, f"at least {percent}% of the requests succeed", seen, margin=0.5)


@then("within {seconds:g} s of the reset all is healthy, with the same seven instances")
def healthy_again(world: World, seconds: float) -> None:
    # Instances are compared after every scenario.
    require_healthy_after_reset(world.books, world.chaos, world.notes, seconds)
