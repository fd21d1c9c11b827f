"""Lines over time, drawn by pygal, with the two compared periods shaded."""

import math
import re
import time
from collections.abc import Callable, Sequence
from xml.etree import ElementTree

import pygal
from markupsafe import Markup

from ledgerline_contracts import SERVICES
from ledgerline_support.observatory.periods import Period, Periods
from ledgerline_support.observatory.views.series import Line

_HEIGHT = 190
_TIME_STEPS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600)


def clock(moment: float, decimals: int = 0) -> str:
    """The local time of day. Telemetry may carry any time at all."""
    moment = min(max(moment, 0), 2**34)
    fraction = f".{int(moment % 1 * 10**decimals):0{decimals}}" if decimals else ""
    return time.strftime("%H:%M:%S", time.localtime(moment)) + fraction


def hue(name: str, otherwise: int = 7) -> str:
    """The class that gives a service the same colour in every view."""
    return f"hue-{SERVICES.index(name) if name in SERVICES else otherwise}"


def hues(lines: Sequence[Line]) -> list[str]:
    return [hue(line.label, number) for number, line in enumerate(lines)]


class _Chart(pygal.XY):  # type: ignore[misc]
    def __init__(self, periods: Periods, **options: object) -> None:
        super().__init__(**options)
        self._periods = periods

    def _plot(self) -> None:
        for name, period in self._periods._asdict().items():
            left, right = self.view.x(period.since), self.view.x(period.until)
            band = self.svg.node(self.nodes["plot"], class_=f"band {name}")
            self.svg.node(band, "rect", x=left, y=0, width=right - left, height=self.view.height)
            self.svg.node(band, "text", x=(left + right) / 2, y=-4).text = name
        super()._plot()


def plot(
    lines: Sequence[Line],
    write: Callable[[float], str],
    periods: Periods,
    width: int,
    shown: Period | None = None,
    logarithmic: bool = False,
) -> Markup:
    """An inline SVG with no text from telemetry in it. The page's own sheet gives its colours."""
    values = [value for line in lines for _, value in line.points if math.isfinite(value)]
    if not values:
        return Markup('<p class="quiet">Nothing to plot.</p>')
    shown = shown or periods.whole
    height = _exponent if logarithmic else float
    if logarithmic:
        lowest, highest = math.floor(height(min(values))), math.floor(height(max(values))) + 1
        levels = [10.0**it for it in range(lowest, highest + 1)]
    else:
        levels = _levels(min(values), max(values), in_mebibytes="MiB" in write(max(values)))
    step = next((it for it in _TIME_STEPS if shown.seconds / it <= width / 90), shown.seconds)
    ticks = range(math.ceil(shown.since / step), math.floor(shown.until / step) + 1)
    chart = _Chart(
        periods,
        width=width,
        height=_HEIGHT,
        margin=4,
        margin_top=18,
        margin_right=24,
        show_legend=False,
        show_dots=any(len(line.points) < 25 for line in lines),
        dots_size=2,
        xrange=tuple(shown),
        range=(height(levels[0]), height(levels[-1])),
        x_labels=[{"value": it * step, "label": clock(it * step)} for it in ticks],
        y_labels=[{"value": height(it), "label": write(it)} for it in levels],
        truncate_label=-1,
        js=[],
        css=[],
    )
    for line in lines:
        chart.add("", [(at, height(value)) for at, value in line.points if math.isfinite(value)])
    tree = chart.render_tree()
    graph = next(node for node in tree if node.tag == "g")
    for node in list(graph.iter()):
        node[:] = [it for it in node if it.tag not in ("desc", "title")]
        if found := re.fullmatch(r"series serie-(\d+) .*", node.get("class", "")):
            node.set("class", f"series {hues(lines)[int(found[1])]}")
    drawn = Markup(ElementTree.tostring(graph, encoding="unicode"))
    return Markup(
        '<svg class="chart" role="img" aria-label="{}" viewBox="0 0 {} {}">{}</svg>'
    ).format(
        f"A plot over time, from {write(min(values))} to {write(max(values))}",
        width,
        _HEIGHT,
        drawn,
    )


def _exponent(value: float) -> float:
    return math.log10(max(value, 0.1))


def _levels(lowest: float, highest: float, in_mebibytes: bool) -> list[float]:
    """Round values for the guide lines. They take in zero, so that a wobble looks like one."""
    unit = 2**20 if in_mebibytes else 1
    lowest, highest = max(min(lowest, 0), -1e30) / unit, min(max(highest, 0), 1e30) / unit
    rough = max((highest - lowest) / 4, 1e-9) if highest > lowest else 1
    power = 10 ** math.floor(math.log10(rough))
    step = next(it * power for it in (1, 2, 5, 10) if it * power >= rough)
    steps = range(math.floor(lowest / step), max(math.ceil(highest / step), 1) + 1)
    return [it * step * unit for it in steps]
