"""OTLP's messages, turned into records."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from google.protobuf.message import DecodeError
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import (
    ExportMetricsServiceRequest,
)
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.common.v1.common_pb2 import AnyValue, KeyValue
from opentelemetry.proto.metrics.v1 import metrics_pb2
from opentelemetry.proto.trace.v1.trace_pb2 import Status

from ledgerline_contracts import Service

from .conventions import first, text
from .json_lines import LEVELS, flattened, ids_among, level_word
from .otlp_json import to_protobuf
from .records import (
    Attributes,
    Batch,
    Event,
    Link,
    LogRecord,
    Point,
    PointKind,
    Signal,
    Span,
    SpanKind,
    Value,
)

_REQUESTS: dict[Signal, Any] = {
    "traces": ExportTraceServiceRequest,
    "metrics": ExportMetricsServiceRequest,
    "logs": ExportLogsServiceRequest,
}
_KINDS: dict[int, SpanKind] = {2: "server", 3: "client", 4: "producer", 5: "consumer"}


class Malformed(ValueError):
    """An export that is not what OTLP defines."""


@dataclass(frozen=True)
class Export:
    """One valid request. It stays in protobuf until someone wants its records."""

    service: Service
    signal: Signal
    payload: bytes

    def batch(self) -> Batch:
        message = _REQUESTS[self.signal].FromString(self.payload)
        if self.signal == "traces":
            return Batch(spans=list(_spans(self.service, message)))
        if self.signal == "logs":
            return Batch(logs=list(_logs(self.service, message)))
        return Batch(points=list(_points(self.service, message)))


def from_protobuf(service: Service, signal: Signal, body: bytes) -> Export:
    try:
        message = _REQUESTS[signal].FromString(body)
    except DecodeError as error:
        raise Malformed(str(error)) from None
    if signal == "traces":
        _require_ids(message)
    return Export(service, signal, body)


def from_otlp_json(service: Service, signal: Signal, body: bytes) -> Export:
    try:
        payload = to_protobuf(_REQUESTS[signal], body)
    except ValueError as error:
        raise Malformed(str(error)) from None
    return from_protobuf(service, signal, payload)


def _require_ids(message: ExportTraceServiceRequest) -> None:
    for group in message.resource_spans:
        for scope in group.scope_spans:
            for span in scope.spans:
                if len(span.trace_id) != 16 or len(span.span_id) != 8:
                    raise Malformed("a span needs a trace id of 16 bytes and a span id of 8")


def _value(value: AnyValue) -> Value:
    kind = value.WhichOneof("value")
    if kind == "array_value":
        return [_value(item) for item in value.array_value.values]
    if kind == "kvlist_value":
        return _attributes(value.kvlist_value.values)
    if kind == "bytes_value":
        return value.bytes_value.decode(errors="replace")
    plain: Value = getattr(value, kind) if kind else None
    return plain


def _attributes(pairs: Iterable[KeyValue]) -> dict[str, Value]:
    return {pair.key: pair.value.string_value or _value(pair.value) for pair in pairs}


def _id(raw: bytes) -> str:
    return raw.hex() if any(raw) else ""


def _spans(service: Service, message: ExportTraceServiceRequest) -> Iterator[Span]:
    for group in message.resource_spans:
        resource = _attributes(group.resource.attributes)
        for span in (span for scope in group.scope_spans for span in scope.spans):
            yield Span(
                service,
                span.trace_id.hex(),
                span.span_id.hex(),
                _id(span.parent_span_id),
                span.name,
                _KINDS.get(span.kind, "internal"),
                span.start_time_unix_nano,
                span.end_time_unix_nano,
                span.status.code == Status.STATUS_CODE_ERROR,
                span.status.message,
                _attributes(span.attributes),
                [
                    Event(it.name, it.time_unix_nano, _attributes(it.attributes))
                    for it in span.events
                ],
                [Link(it.trace_id.hex(), it.span_id.hex()) for it in span.links],
                resource,
            )


def _logs(service: Service, message: ExportLogsServiceRequest) -> Iterator[LogRecord]:
    for group in message.resource_logs:
        resource = _attributes(group.resource.attributes)
        for record in (record for scope in group.scope_logs for record in scope.log_records):
            fields, body = _attributes(record.attributes), _value(record.body)
            if isinstance(body, dict):
                fields, body = body | fields, first(body, "message", "msg", "event")
            fields = flattened(fields)
            # OTLP gives each level four numbers, from 1.
            numbered = 1 <= record.severity_number <= 4 * len(LEVELS)
            level = LEVELS[(record.severity_number - 1) // 4] if numbered else ""
            ids = (_id(record.trace_id), _id(record.span_id))
            yield LogRecord(
                service,
                "otlp",
                record.time_unix_nano or record.observed_time_unix_nano,
                level or level_word(record.severity_text),
                text(body),
                fields,
                *(ids if ids[0] else ids_among(fields)),
                resource,
            )


def _points(service: Service, message: ExportMetricsServiceRequest) -> Iterator[Point]:
    for group in message.resource_metrics:
        resource = _attributes(group.resource.attributes)
        for metric in (metric for scope in group.scope_metrics for metric in scope.metrics):
            yield from _points_of(service, metric, resource)


def _points_of(
    service: Service, metric: metrics_pb2.Metric, resource: Attributes
) -> Iterator[Point]:
    form = metric.WhichOneof("data")
    if form is None:
        return
    data = getattr(metric, form)
    temporality = getattr(data, "aggregation_temporality", None)
    delta = temporality == metrics_pb2.AGGREGATION_TEMPORALITY_DELTA
    point = partial(
        Point, service, "otlp", metric.name, metric.unit, delta=delta, resource=resource
    )
    for it in data.data_points:
        if it.flags & metrics_pb2.DATA_POINT_FLAGS_NO_RECORDED_VALUE_MASK:
            continue
        labels, time = _attributes(it.attributes), it.time_unix_nano
        if form in ("gauge", "sum"):
            kind: PointKind = "counter" if form == "sum" and data.is_monotonic else "gauge"
            yield point(kind, labels, time, it.as_double or it.as_int)
        elif form == "summary":
            yield point("summary", labels, time, it.sum, it.count)
        elif form == "histogram":
            buckets = list(zip([*it.explicit_bounds, math.inf], it.bucket_counts, strict=False))
            yield point("histogram", labels, time, it.sum, it.count, buckets)
        else:
            yield point("histogram", labels, time, it.sum, it.count, _exponential(it))


def _exponential(point: metrics_pb2.ExponentialHistogramDataPoint) -> list[tuple[float, float]]:
    """The same buckets with explicit bounds. An empty first one gives the lowest its floor."""

    def upper(index: int) -> float:
        try:
            return math.pow(2, math.ldexp(index + 1, -point.scale))
        except OverflowError:
            return math.inf

    counts = enumerate([0, *point.positive.bucket_counts], point.positive.offset - 1)
    below = point.zero_count + sum(point.negative.bucket_counts)
    return [(0.0, below), *((upper(index), count) for index, count in counts)]
