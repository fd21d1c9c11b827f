"""The baseline and the nightmare."""

from ledgerline_support.checks.nightmare import (
    Nightmare,
    mixed_traffic,
    require_healthy_after_reset,
)
from ledgerline_support.errors import require
from ledgerline_support.gherkin import then, when
from ledgerline_support.load.traffic import Traffic, timeline
from ledgerline_support.plots import Window
from ledgerline_support.text import ms
from ledgerline_support.world import World


@when(
    "mixed traffic runs at {rate:d} requests a second for {seconds:g} s,"
    " after {warmup:g} s of warm-up"
)
def baseline(world: World, rate: int, seconds: float, warmup: float) -> None:
    traffic = world.keep(mixed_traffic(world, rate, seconds, warmup))
    world.evidence.append(traffic.summary())
    first = min(sample.exchange.started for sample in traffic.samples)
    world.plots.append(timeline(traffic.samples, [Window("warm-up", first, first + warmup)]))


@then("no request fails")
def no_errors(world: World) -> None:
    world.recall(Traffic).require_no_errors()


@then("p95 is under {limit:d} ms")
def fast_enough(world: World, limit: int) -> None:
    p95 = world.recall(Traffic).result.percentile(95)
    look = "the latency plot in report.html, and what the slowest calls wait for"
    require(p95 < limit / 1000, f"p95 is under {limit} ms", ms(p95), look, margin=limit / 2000)


@when(
    "mixed traffic runs at {rate:d} requests a second for {clean:g} s clean"
    " and {seconds:g} s in the nightmare"
)
def nightmare(world: World, rate: int, clean: float, seconds: float) -> None:
    world.keep(Nightmare.run(world, rate, clean, seconds))


@then("p95 is at least {factor:g} times that of the clean run")
def degraded(world: World, factor: float) -> None:
    run = world.recall(Nightmare)
    clean, slow = run.clean.result.percentile(95), run.degraded.result.percentile(95)
    expected = f"the nightmare's p95 is at least {factor:g} times the clean {ms(clean)}"
    look = "whether the flags work together"
    require(slow >= factor * clean, expected, ms(slow), look, margin=0.25)


@then("at least {percent:d}% of the requests succeed")
def mostly_succeed(world: World, percent: int) -> None:
    samples = world.recall(Nightmare).degraded.samples
    failed = [sample.exchange for sample in samples if not sample.succeeded]
    seen = f"{len(failed)} of {len(samples)} failed, such as:\n{failed[0] if failed else ''}"
    holds = 100 * len(failed) <= (100 - percent) * len(samples)
    require(holds, f"at least {percent}% of the requests succeed", seen, margin=0.5)


@then("within {seconds:g} s of the reset all is healthy, with the same seven instances")
def healthy_again(world: World, seconds: float) -> None:
    # Instances are compared after every scenario.
    require_healthy_after_reset(world, seconds)
