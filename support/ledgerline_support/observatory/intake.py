"""Turns received telemetry into the store's rows."""

import math
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from itertools import islice
from typing import Any, NamedTuple

from ledgerline_support.common.text import shorten
from ledgerline_support.evidence.telemetry import conventions
from ledgerline_support.evidence.telemetry.records import Attributes, Batch, LogRecord, Point, Span

from .store import Row, Store

_LONGEST_NAME = 300
_LONGEST_TEXT = 8_000
_MOST_FIELDS = 128
_MOST_EVENTS = 32
# A service with more series than this has ids in its labels. Further ones are not stored.
_MOST_SERIES = 50_000
_ID_IN_PATH = re.compile(r"(?<=/)([0-9a-fA-F-]{32,36}|[0-9]+)(?=/|$)")
_PATH = re.compile(r"^(?:\w+://[^/]*)?([^?#]*)")
_STRINGS = re.compile(r"'[^']*'")
_SHOWN_ELSEWHERE = ("time", "timestamp", "level", "levelname", "severity")


class _Total(NamedTuple):
    value: float
    observations: float
    buckets: dict[float, float]


class Intake:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._totals: dict[tuple[str, str, str], _Total] = {}
        self._logging_by_otlp: set[str] = set()
        # Set where all services share one port, so that only their own word tells them apart.
        self.trust_names = False
        self.passwords: set[str] = set()

    def take(self, batch: Batch) -> None:
        self._store.add("spans", map(self._span, batch.spans))
        self._store.add("logs", self._logs(batch.logs))
        self._store.add("metrics", filter(None, map(self._point, batch.points)))

    def _service(self, record: Span | LogRecord | Point) -> str:
        named = self.trust_names and conventions.service_name(record.resource)
        return shorten(named, 60) if named else record.service

    def _text(self, text: str, longest: int = _LONGEST_TEXT) -> str:
        for password in self.passwords:
            text = text.replace(password, "***")
        return shorten(text, longest)

    def _bounded(self, attributes: Attributes, longest: int = _LONGEST_TEXT) -> dict[str, Any]:
        return {
            name[:_LONGEST_NAME]: value
            if value is None or isinstance(value, bool | int | float)
            else self._text(str(value), longest)
            for name, value in islice(attributes.items(), _MOST_FIELDS)
        }

    def _span(self, span: Span) -> Row:
        status = conventions.status(span.attributes)
        attributes = self._bounded(span.attributes)
        if span.status_message:
            attributes["otel.status_description"] = self._text(span.status_message)
        store = conventions.store(span)
        return {
            "time": span.start // 1000,
            "service": self._service(span),
            "kind": span.kind,
            "operation": self._text(_operation(span, store), _LONGEST_NAME),
            "duration_ms": max(span.end - span.start, 0) / 1e6,
            "failed": span.failed or (status or 0) >= 500,
            "status": status,
            "entry": span.kind in ("server", "consumer") or not span.parent_id,
            "store": store or None,
            "name": self._text(span.name, _LONGEST_NAME),
            "trace_id": span.trace_id,
            "span_id": span.span_id,
            "parent_id": span.parent_id or None,
            "links": span.links[:_MOST_EVENTS],
            "attributes": attributes,
            "events": [
                {
                    "name": shorten(it.name, _LONGEST_NAME),
                    "attributes": self._bounded(it.attributes),
                }
                for it in span.events[:_MOST_EVENTS]
            ],
        }

    def _logs(self, records: Iterable[LogRecord]) -> Iterator[Row]:
        for record in records:
            service = self._service(record)
            if record.origin == "otlp":
                self._logging_by_otlp.add(service)
            elif record.origin == "json" and service in self._logging_by_otlp:
                continue
            columns = (record.message, record.trace_id, record.span_id)
            others = {
                name: value
                for name, value in record.attributes.items()
                if value not in columns and name not in _SHOWN_ELSEWHERE
            }
            yield {
                "time": _written_at(record),
                "service": service,
                "level": shorten(record.level, 20),
                "message": self._text(record.message),
                "trace_id": record.trace_id or None,
                "span_id": record.span_id or None,
                "attributes": self._bounded(others),
            }

    def _point(self, point: Point) -> Row | None:
        """None for a total that has not moved, as most have not."""
        if not math.isfinite(point.value):
            return None
        row: Row = {
            "time": point.time // 1000,
            "service": self._service(point),
            "name": shorten(point.name, _LONGEST_NAME),
            "kind": "histogram" if point.kind == "summary" else point.kind,
            "unit": shorten(point.unit, 20),
            "labels": dict(sorted(self._bounded(point.labels, _LONGEST_NAME).items())),
            "value": point.value,
        }
        if point.kind == "gauge":
            return row
        series = (row["service"], row["name"], repr(row["labels"]))
        last = self._totals.get(series)
        if not last and len(self._totals) >= _MOST_SERIES:
            return None
        total = self._totals[series] = _Total(point.value, point.count, dict(point.buckets))
        # A series' first total may be the work of hours, so it only sets the starting point.
        new = total if point.delta else _since(last or total, total)
        if point.kind == "counter":
            row["increase"] = new.value
        else:
            row["increase"] = new.observations
            row["value"] = new.value / new.observations if new.observations else None
            row["buckets"] = [{"up_to": it, "count": n} for it, n in new.buckets.items() if n > 0]
        return row if row["increase"] or not last else None


def _written_at(record: LogRecord) -> int:
    """A line is read a little after it is written, which is enough to upset a trace's order."""
    with suppress(ValueError, OverflowError):
        stated = datetime.fromisoformat(conventions.first(record.attributes, "time", "timestamp"))
        if abs(stated.timestamp() - record.time / 1e9) < 5:
            return round(stated.timestamp() * 1e6)
    return record.time // 1000


def _since(last: _Total, total: _Total) -> _Total:
    restarted = total.observations < last.observations or total.value < last.value
    if restarted:
        return total
    buckets = {bound: n - last.buckets.get(bound, 0) for bound, n in total.buckets.items()}
    return _Total(total.value - last.value, total.observations - last.observations, buckets)


def _operation(span: Span, store: str) -> str:
    """The same words for all spans that do the same, whichever library named them."""
    attributes = span.attributes
    if store and (words := conventions.statement(attributes).split()):
        return f"{words[0]} → redis" if store == "redis" else _STRINGS.sub("?", " ".join(words))
    method = conventions.method(attributes)
    if not method or span.kind not in ("server", "client"):
        return span.name
    address = conventions.first(attributes, "url.path", "http.target", "url.full", "http.url")
    path = conventions.route(attributes) or _ID_IN_PATH.sub("{id}", _PATH.findall(address)[0])
    call = f"{method} {path}" if path else span.name
    peer = conventions.first(attributes, "peer.service", "service.peer.name")
    return f"{call} → {peer}" if peer and span.kind == "client" else call
