"""Log records as JSON lines, each with the ids of the request and the span that caused it."""

import logging
import os
import sys
from datetime import UTC, datetime
from traceback import format_exception
from typing import Any

from opentelemetry import trace
from pydantic_core import to_json

from ledgerline_reference.common.logs import log_handlers, request_id

from .wiring import replaces


@replaces(log_handlers)
def structured_handlers() -> list[logging.Handler]:
    lines = logging.StreamHandler(sys.stdout)
    lines.setFormatter(JsonFormatter())
    handlers: list[logging.Handler] = [lines]
    # Whatever collects standard output has the records already, so OTLP is asked for by name.
    if os.environ.get("OTEL_EXPORTER_OTLP_LOGS_ENDPOINT"):
        from .otlp_logs import OtlpHandler

        handlers.append(OtlpHandler())
    for handler in handlers:
        # A hunt would be spoilt by a record that says when the flags changed.
        handler.addFilter(lambda record: "chaos" not in record.getMessage().lower())
    return handlers


def fields_of(record: logging.LogRecord) -> dict[str, Any]:
    """The request id, the exception, and whatever was logged with `extra={"fields": ...}`."""
    fields: dict[str, Any] = dict(getattr(record, "fields", ()))
    if current := request_id.get(None):
        fields["request_id"] = current
    if record.exc_info and (error := record.exc_info[1]):
        fields["exception.type"] = type(error).__name__
        fields["exception.stacktrace"] = "".join(format_exception(error))
    return fields


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname,
            "message": record.getMessage(),
            **fields_of(record),
        }
        span = trace.get_current_span().get_span_context()
        if span.is_valid:
            line["trace_id"] = trace.format_trace_id(span.trace_id)
            line["span_id"] = trace.format_span_id(span.span_id)
        return to_json(line).decode()
