"""Measures something with a flag off, on and off again, and compares the three arms."""

import math
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Literal

from ledgerline_contracts import FLAGS, ChaosConfig
from ledgerline_support.client.chaos import ChaosControl
from ledgerline_support.client.flag_words import parse_config
from ledgerline_support.common.errors import Failure, Inconclusive
from ledgerline_support.common.host import excuse
from ledgerline_support.common.notes import Notes
from ledgerline_support.common.plots import Bars
from ledgerline_support.stack.stack import Stack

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
    """Its margin follows from the size of each claim."""
    return Reading(name, seconds * 1000, "ms", noise="up")


Measure = Callable[[ChaosConfig], Iterable[Reading]]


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

    def require_within(self, arms: str, lowest: float, highest: float) -> None:
        """`arms` is `on`, `off`, or `on or off`."""
        if lowest == highest:
            bounds = self._show(lowest)
        elif math.isinf(lowest):
            bounds = f"at most {self._show(highest)}"
        elif math.isinf(highest):
            bounds = f"at least {self._show(lowest)}"
        else:
            bounds = f"from {lowest:g} to {self._show(highest)}"
        misses = {
            arm: "up" if value > highest else "down"
            for arm, value in self.values.items()
            if arm.split()[0] in arms.split() and not lowest <= value <= highest
        }
        self._judge(f"is {bounds} with the flag {arms}", misses, self.reading.margin)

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
        misses = {} if self._offs_above(self.values["on"] - limit) else {"on": "up"}
        claim = f"rises by less than {self._show(limit)} with the flag on"
        self._judge(claim, misses, self._margin(limit))

    def require_factor(self, factor: float) -> None:
        on = self.values["on"]
        misses = self._offs_above(on / factor) if on else {"on": "down"}
        # Noise only ever adds time, so the faster off arm is the truer one.
        if self.reading.noise == "up" and list(misses) in (["off"], ["off again"]):
            return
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


@dataclass(frozen=True)
class Arms:
    series: dict[str, Series]


def off_on_off(
    stack: Stack, chaos: ChaosControl, notes: Notes, words: str, measure: Measure
) -> Arms:
    """`measure` gets the same configuration each time, so it cannot tell the arms apart."""
    on = parse_config(words.split())
    off = on.model_copy(update={"flags": {}})
    [flag] = on.flags
    series: dict[str, Series] = {}
    stalls: dict[str, float] = {}
    exchanges: dict[str, str] = {}
    for arm in ARMS:
        if arm == "on" and FLAGS[flag].parameters:
            # By way of the defaults, so that a parameter must also change while its flag is on.
            chaos.set(parse_config([flag]))
        chaos.set(on if arm == "on" else off)
        started = time.monotonic()
        for reading in measure(on):
            found = series.setdefault(reading.name, Series(flag, reading, {}, stalls, exchanges))
            found.values[arm] = float(reading.value)
        stalls[arm] = stack.host.worst_stall(started)
        exchanges[arm] = f"# With the flag {arm}\n{chaos.api.last_write_or_error}"
    notes.evidence += [f"{name}: {it}" for name, it in series.items()]
    notes.plots += [Bars(name, it.reading.unit, it.values) for name, it in series.items()]
    return Arms(series)
