"""report.html."""

from ..results import Report


def render(report: Report) -> str:
    return ""
