"""report.html: one file, with no script and nothing to fetch."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from ledgerline_support.common.plots import Bars
from ledgerline_support.run.console import target_line
from ledgerline_support.run.results import Report

from . import bars, figures, outline, timeline


@cache
def templates() -> Environment:
    environment = Environment(
        loader=PackageLoader(__name__, "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(lay_out_bars=bars.lay_out, lay_out_timeline=timeline.lay_out)
    environment.filters.update(
        number=figures.number, duration=figures.duration, standing=outline.standing
    )
    environment.tests["bars"] = lambda plot: isinstance(plot, Bars)
    return environment


def render(report: Report) -> str:
    sections = outline.sections(report)
    template = templates().get_template("report.html.j2")
    return template.render(
        report=report,
        target=target_line(report),
        tally=outline.tally(report),
        sections=sections,
        anchors=outline.first_anchors(sections),
    )
