"""The tracer, and the way that its spans leave the process."""

import os
import signal
from collections.abc import Mapping
from threading import Thread

from opentelemetry import trace
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.trace import SpanKind, StatusCode
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from ledgerline_contracts import Service
from ledgerline_reference.common import settings

tracer = trace.get_tracer("ledgerline")
# Reads and writes `traceparent` and `tracestate`.
propagator = TraceContextTextMapPropagator()

_ENDPOINTS = ("OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")
_FLUSH_SECONDS = 1


def start_tracing(service: Service) -> None:
    resource = Resource.create(
        {"service.name": service, "service.instance.id": settings.INSTANCE_ID}
    )
    # The default sampler follows the caller's decision, so a trace is whole or absent.
    provider = TracerProvider(resource=resource, shutdown_on_exit=False)
    trace.set_tracer_provider(provider)
    if any(os.environ.get(name) for name in _ENDPOINTS):
        # Batches leave on a thread of their own, so no request waits for the receiver.
        provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
        _flush_at_stop(provider)


def _flush_at_stop(provider: TracerProvider) -> None:
    def flush_and_end(*_: object) -> None:
        # On a thread, since a receiver that does not answer must not hold up the stop.
        flushing = Thread(target=provider.force_flush, daemon=True)
        flushing.start()
        flushing.join(_FLUSH_SECONDS)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        signal.raise_signal(signal.SIGTERM)

    # Uvicorn takes the signal first, and raises it again once it has stopped serving.
    signal.signal(signal.SIGTERM, flush_and_end)


def in_a_trace() -> bool:
    """Work outside a request or an event gets no span, or each poll would start a trace."""
    return trace.get_current_span().is_recording()


class Step:
    """A span with no children, around one call to a store."""

    def __init__(self, name: str, kind: SpanKind, attributes: Mapping[str, str]) -> None:
        self._span = tracer.start_span(name, kind=kind, attributes=attributes)

    def __enter__(self) -> None:
        pass

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        if error:
            # The type alone: a store's error message can quote the values that were sent.
            mark_failed(self._span, error.__name__)
        self._span.end()


def mark_failed(span: trace.Span, error_type: str) -> None:
    span.set_attribute("error.type", error_type)
    span.set_status(StatusCode.ERROR)
