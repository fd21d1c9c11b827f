"""The metrics that services report, and each one over time."""

import json
from dataclasses import dataclass
from itertools import groupby

from ledgerline_support.observatory.figures import RATE, Change, Scale, compared, scale_of
from ledgerline_support.observatory.periods import Period
from ledgerline_support.observatory.store import Reader

from .series import Line, bucket, line, lines

MOST_LINES = 8
_MOST_METRICS = 500


@dataclass(frozen=True)
class Metric:
    """One service's metric: a gauge's mean, a counter's rate, or a histogram's mean."""

    name: str
    service: str
    kind: str
    level: Change


@dataclass(frozen=True)
class History:
    # Follows the name.
    caption: str
    lines: list[Line]
    scale: Scale


def gauges(reader: Reader, service: str = "") -> list[Metric]:
    return metrics(reader, service, "gauge")


def metrics(reader: Reader, service: str = "", kind: str = "") -> list[Metric]:
    """Those that moved come first."""
    rows = reader.rows(
        f"""SELECT name, service, kind, any_value(unit) AS unit, period, CASE kind
            WHEN 'gauge' THEN sum(mean) WHEN 'counter' THEN sum(increase) / seconds(period)
            ELSE sum(total) / nullif(sum(increase), 0) END AS level
        FROM (
            SELECT name, service, kind, unit, period, labels, avg(value) AS mean,
                sum(increase) AS increase, sum(value * increase) AS total
            FROM keyed.metrics
            WHERE period IS NOT NULL AND $service IN ('', service) AND $kind IN ('', kind)
            GROUP BY ALL
        ) GROUP BY name, service, kind, period ORDER BY name, service LIMIT {2 * _MOST_METRICS}""",
        service=service,
        kind=kind,
    )
    found = [
        Metric(
            *(it["name"], it["service"], it["kind"]),
            it.count("level", RATE)
            if it["kind"] == "counter"
            else it.change("level", scale_of(it["unit"])),
        )
        for it in compared(rows, "name", "service", "kind")
    ]
    return sorted(found, key=lambda it: not it.level.stands_out)


def history(reader: Reader, name: str, service: str, period: Period) -> History | None:
    """A line for each service, or for each of one service's series. The highest are kept."""
    ours = "name = $name AND $service IN ('', service)"
    values = {"name": name, "service": service}
    about = reader.rows(f"SELECT kind, unit FROM stored.metrics WHERE {ours} LIMIT 1", **values)
    if not about:
        return None
    kind, scale = about[0]["kind"], scale_of(about[0]["unit"])
    moment, seconds, within = bucket(period)
    source = f"stored.metrics WHERE {ours} AND {within}"
    if kind == "histogram" and service:
        rows = reader.rows(_PERCENTILES.format(moment=moment, source=source), **values)
        return History(
            ", by the bucket that holds each percentile", lines(rows, ["p50", "p95", "p99"]), scale
        )
    caption, level = {
        "gauge": ("", "sum(mean)"),
        "counter": (", per second", f"sum(increase) / {seconds}"),
        "histogram": (", mean", "sum(total) / nullif(sum(increase), 0)"),
    }[kind]
    rows = reader.rows(
        f"""WITH levels AS (
            SELECT {"labels::VARCHAR" if service else "service"} AS label, moment, {level} AS level
            FROM (
                SELECT service, labels, {moment} AS moment, avg(value) AS mean,
                    sum(increase) AS increase, sum(value * increase) AS total
                FROM {source} GROUP BY ALL
            ) GROUP BY label, moment
        )
        FROM levels WHERE label IN (
            SELECT label FROM levels GROUP BY label ORDER BY max(level) DESC LIMIT {MOST_LINES}
        ) ORDER BY label, moment""",
        **values,
    )
    zeros = period if kind == "counter" else None
    drawn = [
        line((_labels(label) or service) if service else label, list(points), "level", zeros)
        for label, points in groupby(rows, lambda row: row["label"])
    ]
    return History(caption, drawn, RATE if kind == "counter" else scale)


def _labels(text: str) -> str:
    return ", ".join(f"{name}={value}" for name, value in json.loads(text).items())


# The last bucket has no upper bound, so what falls in it is drawn at the highest bound.
_PERCENTILES = """
WITH counts AS (
    SELECT moment, it.up_to AS up_to, sum(it.count) AS count
    FROM (SELECT {moment} AS moment, unnest(buckets) AS it FROM {source}) GROUP BY ALL
), shares AS (
    SELECT moment, coalesce(up_to, max(up_to) OVER ()) AS bound,
        sum(count) OVER (PARTITION BY moment ORDER BY up_to NULLS LAST)
            / nullif(sum(count) OVER (PARTITION BY moment), 0) AS share
    FROM counts
)
SELECT moment, min(bound) FILTER (share >= 0.5) AS p50, min(bound) FILTER (share >= 0.95) AS p95,
    min(bound) FILTER (share >= 0.99) AS p99
FROM shares GROUP BY moment
"""
