"""A span for each call to another service, and the header that makes it the callee's parent."""

from typing import Any

from opentelemetry import context, trace
from opentelemetry.trace import SpanKind

from ledgerline_contracts import ERROR_STATUS
from ledgerline_contracts.operations import DataT, Operation
from ledgerline_reference.common.errors import ApiError
from ledgerline_reference.common.peers import Peers

from .traces import mark_failed, propagator, tracer
from .wiring import replaces


@replaces(Peers)
class TracedPeers(Peers):
    async def call(self, operation: Operation[DataT], *args: Any, **options: Any) -> DataT:
        span = tracer.start_span(
            f"{operation.method} {operation.path}",
            kind=SpanKind.CLIENT,
            attributes={"http.request.method": operation.method, "peer.service": operation.service},
        )
        token = context.attach(trace.set_span_in_context(span))
        try:
            return await super().call(operation, *args, **options)
        except ApiError as problem:
            if ERROR_STATUS[problem.error.code] >= 500:
                mark_failed(span, problem.error.code)
            raise
        except BaseException as error:
            # Such as the cancellation with which a caller's own time-out ends the call.
            mark_failed(span, type(error).__name__)
            raise
        finally:
            context.detach(token)
            span.end()

    def _headers(self) -> dict[str, str]:
        headers = super()._headers()
        propagator.inject(headers)
        return headers
