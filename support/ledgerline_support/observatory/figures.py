"""A figure as it was before and as it is now, and how to write it."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from .store import Row


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 9.95 else f"{value:.2g}"


def duration(ms: float) -> str:
    return f"{number(ms / 1000)} s" if abs(ms) >= 1000 else f"{number(round(ms, 2))} ms"


def cell(value: object) -> str:
    """A value in a query's result."""
    if isinstance(value, float):
        return f"{value:.3f}".rstrip("0").rstrip(".") if abs(value) >= 0.1 else f"{value:.3g}"
    return "NULL" if value is None else str(value)


@dataclass(frozen=True)
class Scale:
    """A rise stands out if it is by this `factor`, and by at least this `step`."""

    write: Callable[[float], str]
    factor: float
    step: float
    falls_too: bool = False


RATE = Scale(lambda it: f"{number(it)}/s", 1.6, 1)
SHARE = Scale(lambda it: f"{number(it * 100)}%", 1.8, 0.02)
TYPICAL = Scale(duration, 1.7, 3)
# A tail rests on a few requests, and moves much by chance.
TAIL = Scale(duration, 3, 30)
CALLS = Scale(number, 1.5, 0.5)
PLAIN = Scale(number, 2, 2, falls_too=True)
_BYTES = Scale(
    lambda it: f"{number(it / 2**20)} MiB" if it >= 2**20 else f"{it:,.0f} B", 1.05, 2**21
)
_UNITS = {
    "By": _BYTES,
    "s": Scale(lambda it: duration(it * 1000), 2.5, 0.01),
    "ms": Scale(duration, 2.5, 10),
}


def scale_of(unit: str) -> Scale:
    return _UNITS.get(unit, PLAIN)


@dataclass(frozen=True)
class Change:
    before: float | None
    now: float | None
    scale: Scale

    @property
    def stands_out(self) -> bool:
        if self.before is None or self.now is None:
            return False
        low, high = self.before, self.now
        if self.scale.falls_too:
            low, high = sorted((low, high))
        return high >= max(low * self.scale.factor, low + self.scale.step)

    @property
    def ratio(self) -> float:
        if self.before is None or self.now is None or self.now == self.before:
            return 1
        return self.now / self.before if self.before else math.inf

    def beyond(self, drift: float) -> "Change":
        """The same figures, which stand out only if they rose by more than everything else did."""
        scale = replace(self.scale, factor=self.scale.factor * drift, step=self.scale.step * drift)
        return replace(self, scale=scale)

    @property
    def rise(self) -> str:
        return f"up {number(self.ratio)}\N{MULTIPLICATION SIGN}" if self.before else "up from 0"

    @property
    def was(self) -> str:
        return self._written(self.before)

    def __str__(self) -> str:
        return self._written(self.now)

    def _written(self, value: float | None) -> str:
        return "none" if value is None else self.scale.write(value)


@dataclass(frozen=True)
class Compared:
    """One thing's row for each period. A period in which it did not occur has an empty row."""

    before: Row
    now: Row
    # Whether anything at all occurred before. If not, nothing counts as new.
    has_baseline: bool

    def change(self, column: str, scale: Scale) -> Change:
        return Change(self.before.get(column), self.now.get(column), scale)

    def count(self, column: str, scale: Scale) -> Change:
        """For a figure that is zero, and not unknown, where there is no row."""
        before = self.before.get(column, 0 if self.has_baseline else None)
        return Change(before, self.now.get(column, 0), scale)

    def __getitem__(self, column: str) -> str:
        return str((self.now or self.before)[column] or "")


def compared(rows: Iterable[Row], *keys: str) -> list[Compared]:
    """Pairs the rows that have the same `keys`, in the order of their first appearance."""
    groups: dict[tuple[object, ...], dict[str, Row]] = {}
    for row in rows:
        groups.setdefault(tuple(row[key] for key in keys), {})[row["period"]] = row
    has_baseline = any("before" in it for it in groups.values())
    return [
        Compared(it.get("before", {}), it.get("now", {}), has_baseline) for it in groups.values()
    ]
