"""What telemetry is made of, whichever way it arrived.

A record's `service` is the service that really sent it, whatever it calls itself. Ids are
lower-case hex, and empty if absent. Times are nanoseconds since 1970.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from ledgerline_contracts import Service

Signal = Literal["traces", "metrics", "logs"]
Value: TypeAlias = "str | bool | int | float | list[Value] | dict[str, Value] | None"
Attributes: TypeAlias = Mapping[str, Value]
SpanKind = Literal["internal", "server", "client", "producer", "consumer"]
# An up-down counter is a gauge here. A summary has a count and a sum, but no buckets.
PointKind = Literal["counter", "gauge", "histogram", "summary"]


@dataclass(slots=True)
class Event:
    name: str
    time: int
    attributes: Attributes


@dataclass(frozen=True, slots=True)
class Link:
    trace_id: str
    span_id: str


@dataclass(slots=True)
class Span:
    service: Service
    trace_id: str
    span_id: str
    parent_id: str
    name: str
    kind: SpanKind
    start: int
    end: int
    failed: bool = False
    status_message: str = ""
    attributes: Attributes = field(default_factory=dict)
    events: Sequence[Event] = ()
    links: Sequence[Link] = ()
    resource: Attributes = field(default_factory=dict)


@dataclass(slots=True)
class LogRecord:
    service: Service
    # "json" and "plain" are lines of the service's own output.
    origin: Literal["otlp", "json", "plain"]
    time: int
    # One of trace, debug, info, warn, error and fatal; or the record's own word; or empty.
    level: str
    message: str
    # Nested fields are flattened, with dots.
    attributes: Attributes = field(default_factory=dict)
    trace_id: str = ""
    span_id: str = ""
    resource: Attributes = field(default_factory=dict)


@dataclass(slots=True)
class Point:
    service: Service
    origin: Literal["otlp", "scrape"]
    name: str
    # As OTLP writes it, such as "s", "ms" or "By". A scraped metric's comes from its name.
    unit: str
    kind: PointKind
    labels: Attributes
    time: int
    # The sum, for a histogram or summary.
    value: float
    count: float = 0
    # Rising upper bounds, each with the count in that bucket alone.
    buckets: Sequence[tuple[float, float]] = ()
    # Whether it holds only what happened since the previous point, not a running total.
    delta: bool = False
    resource: Attributes = field(default_factory=dict)


@dataclass(frozen=True)
class Batch:
    spans: Sequence[Span] = ()
    logs: Sequence[LogRecord] = ()
    points: Sequence[Point] = ()


# Called from the suite's background threads, one call at a time. It should return quickly.
Sink = Callable[[Batch], None]
