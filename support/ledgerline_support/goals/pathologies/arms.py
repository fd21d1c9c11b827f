"""Measures something with a flag off, on and off again, and compares the three arms."""

import math
import re
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Literal

from ledgerline_contracts import FLAGS
from ledgerline_support.client.chaos import ChaosControl
from ledgerline_support.client.flag_words import parse_config
from ledgerline_support.common.errors import CannotRun, Failure, Inconclusive
from ledgerline_support.common.figures import Bounds
from ledgerline_support.common.host import HostWatch, excuse
from ledgerline_support.common.notes import Notes
from ledgerline_support.common.plots import Bars

ARMS = ("off", "on", "off again")


@dataclass(frozen=True)
class Reading:
    name: str
    value: float
    unit: str = ""
    # Which way a slow host can move it, and the stall in seconds that this takes.
    noise: Literal["none", "up", "down", "either"] = "none"
    margin: float = math.inf


def duration(name: str, seconds: float) -> Reading:
    """For a rise, the margin follows from the size of the claim."""
    return Reading(name, seconds * 1000, "ms", noise="up", margin=0.1)


@dataclass(frozen=True)
class Series:
    """One reading in all three arms."""

    flag: str
    reading: Reading
    values: dict[str, float]
    stalls: dict[str, float]
    # The last call of each arm that wrote or failed.
    exchanges: dict[str, str] = field(default_factory=dict)

    def __str__(self) -> str:
        return ", ".join(f"{self._show(value)} {arm}" for arm, value in self.values.items())

    def require_within(self, arms: str, bounds: Bounds) -> None:
        """`arms` is `on`, `off`, or `on or off`."""
        misses = {
            arm: "up" if value >= _upper(bounds) else "down"
            for arm, value in self.values.items()
            if arm.split()[0] in arms.split() and not bounds.hold(value)
        }
        self._judge(f"is {bounds.words} with the flag {arms}", misses, self.reading.margin)

    def require_rise(self, least: float) -> None:
        off, on, off_again = self.values.values()
        claim = f"rises by at least {self._show(least)} with the flag on"
        # If the on arm lacks the whole effect, no noise in the others can be the reason.
        misses = {"on": "down"} if on < least else self._offs_above(on - least)
        # A flag that sticks slows the second off arm. Only the host can slow the first alone.
        if misses == {"off": "up"} and self.reading.noise == "up":
            raise Inconclusive(f"The off arms disagree, enough to cause:\n{self._failure(claim)}")
        self._judge(claim, misses, self._margin(max(least, abs(off - off_again))))

    def require_no_rise(self, limit: float) -> None:
        # Noise only ever adds, so the lower of the off arms is the truer one.
        off, on, off_again = self.values.values()
        misses = {} if on - min(off, off_again) < limit else {"on": "up"}
        claim = f"rises by less than {self._show(limit)} with the flag on"
        self._judge(claim, misses, self._margin(limit))

    def require_factor(self, factor: float) -> None:
        on = self.values["on"]
        offs = {arm: "up" for arm in ARMS[::2] if self.values[arm] * factor > on}
        misses = offs if on else {"on": "down"}
        claim = f"grows at least {factor:g} times with the flag on"
        self._judge(claim, misses, self._margin(on))

    def _offs_above(self, level: float) -> dict[str, str]:
        return {arm: "up" for arm, value in self.values.items() if arm != "on" and value > level}

    def _margin(self, effect: float) -> float:
        return effect / 2 / 1000 if self.reading.unit == "ms" else self.reading.margin

    def _judge(self, claim: str, misses: dict[str, str], margin: float) -> None:
        """`misses` gives each arm that is out of line, and its direction."""
        excuses = [
            self.reading.noise in (direction, "either") and excuse(self.stalls[arm], margin)
            for arm, direction in misses.items()
        ]
        if not all(excuses):
            failure = self._failure(claim)
            failure.exchange = self.exchanges.get("on" if "on" in misses else min(misses), "")
            raise failure
        if excuses:
            raise Inconclusive(f"{excuses[0]}, enough to cause:\n{self._failure(claim)}")

    def _failure(self, claim: str) -> Failure:
        flag = FLAGS[self.flag]
        look = f"{flag.name} in {flag.service}. {flag.behaviour}"
        return Failure(f"the {self.reading.name} {claim}", str(self), look)

    def _show(self, value: float) -> str:
        number = f"{value:.0f}" if abs(value) >= 20 else f"{round(value, 1) + 0:g}"
        return f"{number} {self.reading.unit}".strip()


def _upper(bounds: Bounds) -> float:
    open_above = bounds.hold(sys.float_info.max)
    return math.inf if open_above else float(re.findall("[0-9.]+", bounds.words)[-1])


class Experiment:
    """One flag, and all that was measured with it off, on and off again."""

    def __init__(self, words: str, chaos: ChaosControl, host: HostWatch, notes: Notes) -> None:
        self.on = parse_config(words.split())
        [self._flag] = self.on.flags
        self._chaos = chaos
        self._host = host
        self._notes = notes
        self._series: dict[str, Series] = {}

    def measure(self, take: Callable[[], Iterable[Reading]]) -> None:
        """`take` is not told which arm it is in."""
        taken: dict[str, Series] = {}
        stalls: dict[str, float] = {}
        exchanges: dict[str, str] = {}
        for arm in ARMS:
            self.switch(on=arm == "on")
            started = time.monotonic()
            for it in take():
                series = taken.setdefault(it.name, Series(self._flag, it, {}, stalls, exchanges))
                series.values[arm] = float(it.value)
            stalls[arm] = self._host.worst_stall(started)
            exchanges[arm] = f"# With the flag {arm}\n{self._chaos.api.last_write_or_error}"
        self._series |= taken

    def switch(self, *, on: bool) -> None:
        if on and FLAGS[self._flag].parameters:
            # By way of the defaults, so that a parameter must also change while its flag is on.
            self._chaos.set(parse_config([self._flag]))
        self._chaos.set(self.on if on else self.on.model_copy(update={"flags": {}}))

    def series(self, name: str) -> Series:
        """What a scenario judges also becomes its evidence."""
        if name not in self._series:
            raise CannotRun(f"Nothing is called {name!r}. There are: {'; '.join(self._series)}.")
        series = self._series[name]
        if (line := f"{name}: {series}") not in self._notes.evidence:
            self._notes.evidence.append(line)
            self._notes.plots.append(Bars(name, series.reading.unit, series.values))
        return series
