"""The geometry of a `Bars` plot."""

import math
from dataclasses import dataclass

from ledgerline_support.common.plots import Bars, Timeline

from .axis import Axis

_ROW = 26
_CHARACTER = 7
_LONGEST_BAR = 140
_VALUE_ROOM = 68


@dataclass(frozen=True)
class Bar:
    label: str
    value: float
    x: int
    y: int
    width: int


@dataclass(frozen=True)
class BarsLayout:
    width: int
    height: int
    left: int
    zero: int
    bars: list[Bar]


def lay_out(plot: Bars, beside: list[Bars | Timeline]) -> BarsLayout:
    # Plots of one unit share a scale. On a scale of its own, noise would look like an effect.
    alike = [it for it in beside if isinstance(it, Bars) and plot.unit and it.unit == plot.unit]
    values = [value for it in (plot, *alike) for value in it.values.values()]
    left = 12 + _CHARACTER * max(map(len, ["off again", *plot.values]))
    axis = Axis(filter(math.isfinite, values), left, left + _LONGEST_BAR)
    zero = axis.pixel(0)
    bars = []
    for row, (label, value) in enumerate(plot.values.items()):
        tip = axis.pixel(value) if math.isfinite(value) else zero
        # A small value beside a huge one must still differ from none.
        width = max(abs(tip - zero), 1) if value else 0
        bars.append(Bar(label, value, min(zero, tip), row * _ROW, width))
    return BarsLayout(left + _LONGEST_BAR + _VALUE_ROOM, len(bars) * _ROW, left, zero, bars)
