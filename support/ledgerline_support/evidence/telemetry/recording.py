"""The telemetry that arrives during one scenario."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, TypeAlias, TypeVar

from ledgerline_contracts import SERVICES, Service
from ledgerline_support.common.errors import require
from ledgerline_support.common.waiting import eventually, wait_until
from ledgerline_support.stack.stack import Stack

from .conventions import text
from .records import Attributes, LogRecord, Point, Signal, Span
from .scraping import Scrape, scrape
from .tailing import Tail

if TYPE_CHECKING:
    from .collector import Collector

T = TypeVar("T")
# A metric's origin, its name and its labels.
SeriesKey: TypeAlias = tuple[str, str, frozenset[tuple[str, str]]]
Series: TypeAlias = dict[SeriesKey, Point]

# Telemetry arrives within this many seconds. An SDK that keeps its default of 5 s just makes it.
ARRIVAL = 6.0
_HOW_TO_SEND: dict[Signal, str] = {
    "traces": "start an OpenTelemetry SDK in it, with an OTLP exporter that takes its address "
    "from OTEL_EXPORTER_OTLP_ENDPOINT, and make a server span for each request",
    "metrics": "serve /metrics on its own port in Prometheus's format, or export by OTLP to "
    "OTEL_EXPORTER_OTLP_ENDPOINT every OTEL_METRIC_EXPORT_INTERVAL milliseconds",
    "logs": "print each record as one line of JSON, or export records by OTLP to "
    "OTEL_EXPORTER_OTLP_ENDPOINT",
}


class Recording:
    def __init__(self, collector: "Collector", stack: Stack, signals: Collection[str]) -> None:
        self.collector, self.stack = collector, stack
        # Those that the run judges.
        self.signals = [it for it in _HOW_TO_SEND if it in signals]
        # What each service has called itself, in each signal that it sent by OTLP.
        self.resources: dict[tuple[Service, Signal], Attributes] = {}
        self.scrapes: dict[Service, Scrape] = {}
        self._position = collector.position
        self._tail = Tail(stack)
        self._spans: dict[tuple[str, str, Service], Span] = {}
        self._logs: list[LogRecord] = []
        self._pushed: dict[Service, Series] = {service: {} for service in SERVICES}
        self._pushes: Counter[Service] = Counter()

    def spans(self, trace_id: str | None = None) -> list[Span]:
        """In order of arrival, and each once, though an exporter that retries may send it twice."""
        self._catch_up()
        return [it for it in self._spans.values() if trace_id in (None, it.trace_id)]

    def logs(self) -> list[LogRecord]:
        self._catch_up()
        self._logs += self._tail.records()
        return self._logs

    def metrics(self, services: Iterable[Service] = SERVICES) -> dict[Service, Series]:
        """Each series as it stands. One that comes in deltas counts from this recording's start."""
        scrapes = scrape(self.stack, services)
        self.scrapes |= scrapes
        self._catch_up()
        return {
            service: self._pushed[service] | {_key(point): point for point in scraped.points}
            for service, scraped in scrapes.items()
        }

    def settled_metrics(self, services: Collection[Service] = SERVICES) -> dict[Service, Series]:
        """As `metrics`, with all in them that has happened by now.

        The next export may have been collected already, but the one after it cannot have been.
        """
        now = self.metrics(services)
        wanted = {service: self._pushes[service] + 2 for service in services}

        def behind(among: Iterable[Service]) -> list[Service]:
            self._catch_up()
            return [service for service in among if self._pushes[service] < wanted[service]]

        pushing = [it for it in services if (it, "metrics") in self.collector.latest]
        # An exporter of deltas is silent while nothing happens, as is any before its first point.
        steady = [it for it in pushing if not self._sends_deltas(it)]
        unsure = [it for it in services if it not in steady and (it in pushing or not now[it])]
        if not steady and not unsure:
            return now
        wait_until(lambda: not behind(unsure), 4 * self.collector.metric_seconds)
        eventually(
            lambda: require(
                not behind(steady),
                "two exports of metrics from each service that sends them by OTLP",
                f"fewer from {', '.join(behind(steady))}",
                "the metric reader's interval, which should be OTEL_METRIC_EXPORT_INTERVAL",
            ),
            ARRIVAL,
        )
        return self.metrics(services)

    def once_none(self, offenders: Callable[[], Collection[T]]) -> Collection[T]:
        """The offenders that remain when telemetry has had its time to arrive."""
        wait_until(lambda: not offenders(), ARRIVAL, longest_pause=0.1)
        return offenders()

    def advice_on_silence(self, service: Service, signal: Signal) -> str:
        """What to do about a service from which this signal has not come."""
        if refusal := self.collector.receiver.refusals.get(service):
            return f"the exporter of {service}, which the receiver refused: {refusal}"
        scraped = self.scrapes.get(service, Scrape()).problem if signal == "metrics" else ""
        seen = f"{service} gives no {signal}" + (f" ({scraped})" if scraped else "")
        return f"{seen}: {_HOW_TO_SEND[signal]}. docs/lessons.md shows how"

    def _sends_deltas(self, service: Service) -> bool:
        points = self.collector.latest[service, "metrics"].batch().points
        return not points or any(point.delta for point in points)

    def _catch_up(self) -> None:
        exports, self._position = self.collector.since(self._position)
        for export in exports:
            batch, service = export.batch(), export.service
            self._spans |= {(it.trace_id, it.span_id, service): it for it in batch.spans}
            self._logs += batch.logs
            self._pushes[service] += export.signal == "metrics"
            for point in batch.points:
                key = _key(point)
                if point.delta and (sofar := self._pushed[service].get(key)):
                    point = replace(
                        point, value=sofar.value + point.value, count=sofar.count + point.count
                    )
                self._pushed[service][key] = point
            for records in (batch.spans, batch.logs, batch.points):
                if records:
                    self.resources[service, export.signal] = records[-1].resource


def _key(point: Point) -> SeriesKey:
    labels = frozenset((name, text(value)) for name, value in point.labels.items())
    return point.origin, point.name, labels


def rises(before: Series, after: Series) -> list[Point]:
    """Each counter, histogram and summary, less what it held before."""
    found = []
    for key, point in after.items():
        if point.kind != "gauge":
            old = before.get(key, replace(point, value=0, count=0))
            found.append(
                replace(point, value=point.value - old.value, count=point.count - old.count)
            )
    return found
