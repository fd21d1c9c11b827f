"""A span, a duration and a log record for each request that a service answers."""

import time
from collections.abc import Sequence

from opentelemetry import context, trace
from opentelemetry.trace import Span, SpanKind
from prometheus_client import Histogram
from prometheus_client.exposition import choose_encoder
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ledgerline_reference.common.logs import log
from ledgerline_reference.common.web import Handlers, application

from .metrics import BUCKETS, before_scrape, registry
from .traces import mark_failed, propagator, tracer
from .wiring import replaces

# Neither is the customers' traffic, and the second would tell a hunter when the flags changed.
_UNOBSERVED = ("/metrics", "/api/chaos")
_SLOW_SECONDS = 0.025

_DURATION = Histogram(
    "http_server_request_duration_seconds",
    "How long requests took to answer.",
    ["http_request_method", "http_route", "http_response_status_code"],
    buckets=BUCKETS,
    registry=registry,
)


@replaces(application)
def observed_application(handlers: Handlers, more_routes: Sequence[BaseRoute]) -> ASGIApp:
    # Around the whole application, so that the 500 and its log record are inside the span.
    return TelemetryMiddleware(application(handlers, [*more_routes, Route("/metrics", metrics)]))


async def metrics(request: Request) -> Response:
    for read in before_scrape:
        await read()
    encode, media_type = choose_encoder(request.headers.get("accept", ""))
    return Response(encode(registry), media_type=media_type)


class TelemetryMiddleware:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["path"] in _UNOBSERVED:
            await self._app(scope, receive, send)
            return
        status = 500

        async def send_and_note_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        started = time.perf_counter()
        caller = propagator.extract(Headers(scope=scope))
        span = tracer.start_span(scope["method"], caller, SpanKind.SERVER)
        token = context.attach(trace.set_span_in_context(span))
        try:
            await self._app(scope, receive, send_and_note_status)
        except Exception as error:
            span.record_exception(error)
            raise
        finally:
            _record(span, scope, status, time.perf_counter() - started)
            context.detach(token)
            span.end()


def _record(span: Span, scope: Scope, status: int, seconds: float) -> None:
    method = scope["method"]
    # The route's template, never the path: with ids in it, each account would get its own series.
    route = scope["route"].path if "route" in scope else ""
    name = f"{method} {route}".strip()

    span.update_name(name)
    span.set_attributes(
        {
            "http.request.method": method,
            "http.response.status_code": status,
            "url.path": scope["path"],
            **({"http.route": route} if route else {}),
        }
    )
    # A 4xx is the caller's mistake, and no error of this service.
    if status >= 500:
        mark_failed(span, str(status))

    # An exemplar leads from a spike in a plot to the trace of one of its requests.
    telling = seconds >= _SLOW_SECONDS and span.is_recording()
    trace_id = span.get_span_context().trace_id
    exemplar = {"trace_id": trace.format_trace_id(trace_id)} if telling else None
    _DURATION.labels(method, route, status).observe(seconds, exemplar)

    # One record for each customer's request, and one wherever something went wrong. The calls
    # between the services have their spans, and a record for each would say the same again.
    if route.startswith("/api/") or status >= 400:
        fields = {"route": route, "status": status, "duration_ms": round(seconds * 1000, 1)}
        log.info("%s answered %d", name, status, extra={"fields": fields})
