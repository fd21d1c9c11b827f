"""The geometry of a `Timeline` plot."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from ledgerline_support.common.plots import Timeline, Window

from .axis import Axis

_WIDTH = 860
_TOP, _BOTTOM = 24, 224
_AXIS_ROOM = 28
_LANE = 18
_CHARACTER = 7
# About the size of a mark, so that the marks left out would have been covered anyway.
_CELL = 5

Pixel = tuple[int, int]


@dataclass(frozen=True)
class Span:
    window: Window
    x: int
    width: int


@dataclass(frozen=True)
class Lane:
    """The windows that share a label. A row for each label keeps any number of them legible."""

    label: str
    y: int
    spans: list[Span]


@dataclass(frozen=True)
class TimelineLayout:
    width: int
    height: int
    x: Axis
    y: Axis
    successes: list[Pixel]
    failures: list[Pixel]
    lanes: list[Lane]
    failed: int
    slowest: float | None


def lay_out(plot: Timeline) -> TimelineLayout:
    points = [(at, ms, ok) for at, ms, ok in plot.points if math.isfinite(at + ms)]
    edges = [edge for window in plot.windows for edge in (window.start, window.end)]
    longest_label = max((len(window.label) for window in plot.windows), default=0)
    left = min(max(60, 12 + _CHARACTER * longest_label), _WIDTH // 3)
    x = Axis([*edges, *(at for at, _, _ in points)], left, _WIDTH - 24)
    y = Axis((ms for _, ms, _ in points), _BOTTOM, _TOP)
    lanes = _lanes(plot.windows, x)
    return TimelineLayout(
        width=_WIDTH,
        height=_BOTTOM + _AXIS_ROOM + _LANE * len(lanes),
        x=x,
        y=y,
        successes=_thinned((x.pixel(at), y.pixel(ms)) for at, ms, ok in points if ok),
        failures=_thinned((x.pixel(at), y.pixel(ms)) for at, ms, ok in points if not ok),
        lanes=lanes,
        failed=sum(not ok for _, _, ok in plot.points),
        slowest=max((ms for _, ms, _ in points), default=None),
    )


def _thinned(pixels: Iterable[Pixel]) -> list[Pixel]:
    """The slowest in each cell of a grid. Unlike sampling, this never loses an outlier."""
    slowest_last = sorted(set(pixels), key=lambda pixel: -pixel[1])
    return sorted({(x // _CELL, y // _CELL): (x, y) for x, y in slowest_last}.values())


def _lanes(windows: list[Window], axis: Axis) -> list[Lane]:
    spans: dict[str, list[Span]] = {}
    for window in sorted(windows, key=lambda window: window.start):
        start, end = sorted((axis.pixel(window.start), axis.pixel(window.end)))
        spans.setdefault(window.label, []).append(Span(window, start, max(end - start, 2)))
    return [
        Lane(label, _BOTTOM + _AXIS_ROOM + _LANE * row, spans[label])
        for row, label in enumerate(spans)
    ]
