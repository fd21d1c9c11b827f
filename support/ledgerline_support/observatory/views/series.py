"""Figures over time, as the lines of a plot."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from ledgerline_support.observatory.periods import Period
from ledgerline_support.observatory.store import Row

_MOST_POINTS = 90


class Line(NamedTuple):
    label: str
    # Seconds since the epoch, and the figure then.
    points: list[tuple[float, float]]


def bucket(period: Period) -> tuple[str, int, str]:
    """SQL for the middle of a row's bucket, a bucket's seconds, and SQL for "in the period".

    Buckets are counted back from the end, so that the latest is whole.
    """
    seconds = max(math.ceil(period.seconds / _MOST_POINTS), 1)
    until = round(period.until * 1e6)
    since = until - max(int(period.seconds / seconds), 1) * seconds * 10**6
    back = f"({until} - epoch_us(time)) // {seconds * 10**6}"
    moment = f"{period.until}::DOUBLE - ({back} + 0.5) * {seconds}"
    return moment, seconds, f"time > make_timestamp({since}) AND time <= make_timestamp({until})"


def lines(rows: list[Row], columns: Iterable[str], zeros: Period | None = None) -> list[Line]:
    """A line for each column. Within `zeros`, a bucket with no row counts as zero."""
    return [line(column, rows, column, zeros) for column in columns]


def line(label: str, rows: list[Row], column: str, zeros: Period | None = None) -> Line:
    points = {round(row["moment"], 2): row[column] for row in rows if row[column] is not None}
    if zeros and points:
        _, seconds, _ = bucket(zeros)
        first, taken = min(points), list(points)
        for moment in (
            first + n * seconds for n in range(int((zeros.until - first) / seconds) + 1)
        ):
            if all(abs(moment - other) > seconds / 2 for other in taken):
                points[moment] = 0
    return Line(label, sorted(points.items()))
