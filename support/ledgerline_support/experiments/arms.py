"""Measures something with a flag off, on and off again, and compares the three arms."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from ledgerline_contracts import FLAGS, ChaosConfig

from ..client.flag_words import parse_config
from ..errors import Inconclusive, require
from ..plots import Bars
from ..world import World


@dataclass(frozen=True)
class Reading:
    name: str
    value: float
    unit: str = ""
    # For a count that is taken against a deadline: the stall, in seconds, that could change it.
    margin: float | None = None


def duration(name: str, seconds: float) -> Reading:
    return Reading(name, seconds * 1000, "ms")


Measure = Callable[[ChaosConfig], Iterable[Reading]]


@dataclass(frozen=True)
class Series:
    """One reading in all three arms."""

    flag: str
    reading: Reading
    off: float
    on: float
    off_again: float

    def __str__(self) -> str:
        return ", ".join(f"{self._show(value)} {arm}" for arm, value in self.by_arm().items())

    def by_arm(self) -> dict[str, float]:
        return {"off": self.off, "on": self.on, "off again": self.off_again}

    def require_within(self, arms: str, lowest: float, highest: float) -> None:
        """`arms` is `on`, `off`, or `on or off`."""
        values = [value for arm, value in self.by_arm().items() if arm.split()[0] in arms.split()]
        if lowest == highest:
            bounds = self._show(lowest)
        elif math.isinf(lowest):
            bounds = f"at most {self._show(highest)}"
        elif math.isinf(highest):
            bounds = f"at least {self._show(lowest)}"
        else:
            bounds = f"from {lowest:g} to {self._show(highest)}"
        holds = all(lowest <= value <= highest for value in values)
        self._require(holds, f"is {bounds} with the flag {arms}", effect=lowest)

    def require_rise(self, least: float) -> None:
        holds = self.on - max(self.off, self.off_again) >= least
        self._require(holds, f"rises by at least {self._show(least)} with the flag on", least)

    def require_no_rise(self, limit: float) -> None:
        holds = self.on - max(self.off, self.off_again) < limit
        self._require(holds, f"rises by less than {self._show(limit)} with the flag on", limit)

    def require_factor(self, factor: float) -> None:
        # Noise only ever adds time, so the faster off arm is the truer one.
        pick = min if self.reading.unit == "ms" else max
        holds = self.on > 0 and self.on >= factor * pick(self.off, self.off_again)
        self._require(holds, f"grows at least {factor:g} times with the flag on", effect=100)

    def _require(self, holds: bool, claim: str, effect: float) -> None:
        """`effect` is the size of the claim, from which follows the noise that could upset it."""
        expected, margin = f"the {self.reading.name} {claim}", self.reading.margin
        if self.reading.unit == "ms":
            margin = effect / 2 / 1000
            # A flag that sticks slows the second off arm. Only the host can slow the first alone.
            if not holds and self.off - self.off_again >= effect:
                raise Inconclusive(
                    f"The off arms disagree, so it is open whether {expected}: {self}"
                )
        flag = FLAGS[self.flag]
        look = f"{flag.name} in {flag.service}. {flag.behaviour}"
        require(holds, expected, self, look, margin=margin)

    def _show(self, value: float) -> str:
        number = f"{value:.0f}" if abs(value) >= 20 else f"{round(value, 1) + 0:g}"
        return f"{number} {self.reading.unit}".strip()


@dataclass(frozen=True)
class Arms:
    series: dict[str, Series]


def off_on_off(world: World, words: str, measure: Measure) -> None:
    """`measure` gets the same configuration each time, so it cannot tell the arms apart."""
    on = parse_config(words.split())
    off = on.model_copy(update={"flags": {}})
    [flag] = on.flags
    arms = []
    for config in (off, on, off):
        if config is on and FLAGS[flag].parameters:
            # By way of the defaults, so that a parameter must also change while its flag is on.
            world.chaos.set(parse_config([flag]))
        world.chaos.set(config)
        arms.append(list(measure(on)))
    series = {
        first.name: Series(flag, first, first.value, second.value, third.value)
        for first, second, third in zip(*arms, strict=True)
    }
    world.keep(Arms(series))
    world.evidence += [f"{name}: {it}" for name, it in series.items()]
    world.plots += [Bars(name, it.reading.unit, it.by_arm()) for name, it in series.items()]
