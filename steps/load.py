"""The baseline and the nightmare."""

from ledgerline_support.common.figures import Figure, Figures
from ledgerline_support.common.plots import Window
from ledgerline_support.goals.load.mixed import figures_of, mixed_traffic
from ledgerline_support.goals.load.reset import seconds_until_healthy
from ledgerline_support.traffic.background import timeline
from steps.language.gherkin import vocabulary, when
from steps.language.world import World

vocabulary(
    "WarmUp",
    "(?:, after [0-9.]+ s of warm-up)?",
    lambda text: float(text.split()[2]) if text else 0.0,
    says="`, after 0.5 s of warm-up`, or nothing",
)


@when("mixed traffic runs at {rate:d} requests a second for {seconds:g} s{warmup:WarmUp}")
def traffic_mix(world: World, rate: int, seconds: float, warmup: float) -> Figures:
    """Gives the number of failed requests, the share of requests that succeed, the p95 and the
    fastest payment. It may end with `, after 0.5 s of warm-up`."""
    traffic = mixed_traffic(world.books, rate, seconds, warmup)
    first = min(sample.exchange.started for sample in traffic.samples)
    windows = [Window("warm-up", first, first + warmup)] if warmup else []
    world.notes.evidence.append(traffic.summary())
    world.notes.plots.append(timeline(traffic.samples, windows))
    return figures_of(traffic, world.api)


@when("the flags are reset")
def reset(world: World) -> Figures:
    """Gives the time until all is healthy: payments and reads succeed, and no backlog is left."""
    seconds = round(seconds_until_healthy(world.books, world.chaos), 1)
    return Figures({"time until all is healthy": Figure(seconds, "s", margin=1)})
