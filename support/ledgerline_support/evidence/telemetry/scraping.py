"""Metric points from a service's /metrics, in Prometheus's text format or OpenMetrics."""

import math
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ledgerline_contracts import Service
from ledgerline_support.client.http import Exchange
from ledgerline_support.common.text import shorten
from ledgerline_support.stack.stack import Stack

from .conventions import unit_in
from .records import Point, PointKind

if TYPE_CHECKING:
    from prometheus_client.metrics_core import Metric

_MAX_BYTES = 8 * 2**20
_SECONDS = 5


@dataclass(frozen=True)
class Scrape:
    points: list[Point] = field(default_factory=list)
    text: str = ""
    # Why there are no points.
    problem: str = ""


def scrape(stack: Stack, services: Iterable[Service]) -> dict[Service, Scrape]:
    def ask(service: Service) -> Exchange:
        url = f"{stack.addresses.urls[service]}/metrics"
        return Exchange("GET", url, {"Accept": "text/plain;version=0.0.4,*/*;q=0.1"})

    asked = {it: stack.http.submit(ask(it), _SECONDS, _MAX_BYTES) for it in services}
    return {service: _read(service, future.result()) for service, future in asked.items()}


def _read(service: Service, exchange: Exchange) -> Scrape:
    if exchange.status != 200:
        return Scrape(problem=f"GET /metrics got {exchange.problem or exchange.status}")
    text = exchange.body.decode(errors="replace")
    try:
        return Scrape(parse_metrics(service, text, exchange.media_type), text)
    except (ValueError, LookupError, TypeError) as error:
        reason = shorten(str(error), 120)
        return Scrape(text=text, problem=f"/metrics is not in Prometheus's text format ({reason})")


def parse_metrics(service: Service, text: str, media_type: str = "text/plain") -> list[Point]:
    # Here, so that a run that judges no telemetry does not load the library.
    from prometheus_client import parser
    from prometheus_client.openmetrics import parser as openmetrics

    reader = openmetrics if "openmetrics" in media_type else parser
    families: Iterable[Metric] = reader.text_string_to_metric_families(text)
    now = time.time_ns()
    return [point for family in families for point in _points(service, family, now)]


def _points(service: Service, family: "Metric", now: int) -> Iterator[Point]:
    unit = unit_in(family.name)
    # The time at which a series began is no measurement.
    samples = [sample for sample in family.samples if not sample.name.endswith("_created")]
    kind: PointKind
    if family.type not in ("histogram", "summary"):
        for sample in samples:
            untyped_total = family.type == "unknown" and sample.name.endswith(("_total", "_count"))
            kind = "counter" if family.type == "counter" or untyped_total else "gauge"
            yield Point(
                service, "scrape", sample.name, unit, kind, sample.labels, now, sample.value
            )
        return

    kind = "histogram" if family.type == "histogram" else "summary"
    series: dict[frozenset[tuple[str, str]], tuple[Point, dict[float, float]]] = {}
    for sample in samples:
        labels = {key: it for key, it in sample.labels.items() if key not in ("le", "quantile")}
        blank = Point(service, "scrape", family.name, unit, kind, labels, now, 0)
        point, up_to = series.setdefault(frozenset(labels.items()), (blank, {}))
        if sample.name == f"{family.name}_bucket":
            up_to[float(sample.labels["le"])] = sample.value
        elif sample.name == f"{family.name}_sum":
            point.value = sample.value
        elif sample.name == f"{family.name}_count":
            point.count = sample.value
    for point, up_to in series.values():
        if up_to:
            point.count = up_to.setdefault(math.inf, point.count)
            bounds = sorted(up_to)
            below = [0, *(up_to[bound] for bound in bounds)]
            point.buckets = [
                (it, up_to[it] - less) for it, less in zip(bounds, below, strict=False)
            ]
        yield point
