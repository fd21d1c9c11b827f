"""OTLP/gRPC. Its server hears only the connections that the receiver relays to it."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import grpc

from ledgerline_contracts import Service
from ledgerline_support.stack.ports import LOOPBACK

from .otlp import Export, Malformed, from_protobuf
from .over_http import MAX_EXPORT_BYTES
from .records import Signal

_SERVICES: dict[Signal, str] = {
    "traces": "opentelemetry.proto.collector.trace.v1.TraceService",
    "metrics": "opentelemetry.proto.collector.metrics.v1.MetricsService",
    "logs": "opentelemetry.proto.collector.logs.v1.LogsService",
}
# Three signals from each of seven services, with room to spare.
_CALLS_AT_ONCE = 32


class OverGrpc:
    def __init__(
        self, accept: Callable[[Export], None], refused: Callable[[Service, str], None]
    ) -> None:
        self._accept, self._refused = accept, refused
        # Whose connection each relay carries, by the relay's own port.
        self.senders: dict[int, Service] = {}
        handlers = [
            grpc.method_handlers_generic_handler(
                name, {"Export": grpc.unary_unary_rpc_method_handler(partial(self._export, signal))}
            )
            for signal, name in _SERVICES.items()
        ]
        self._server = grpc.server(
            ThreadPoolExecutor(_CALLS_AT_ONCE),
            handlers,
            options=[
                ("grpc.max_receive_message_length", MAX_EXPORT_BYTES),
                ("grpc.so_reuseport", 0),
            ],
            maximum_concurrent_rpcs=_CALLS_AT_ONCE,
        )
        self.port = self._server.add_insecure_port(f"{LOOPBACK}:0")
        self._server.start()

    def close(self) -> None:
        self._server.stop(None).wait()

    def _export(self, signal: Signal, body: bytes, context: grpc.ServicerContext) -> bytes:
        service = self.senders.get(int(context.peer().rpartition(":")[2]))
        if service is None:
            context.abort(grpc.StatusCode.PERMISSION_DENIED, "use OTEL_EXPORTER_OTLP_ENDPOINT")
        try:
            self._accept(from_protobuf(service, signal, body))
        except Malformed as error:
            self._refused(service, f"a gRPC export of {signal} got INVALID_ARGUMENT: {error}")
            context.abort(grpc.StatusCode.INVALID_ARGUMENT, str(error))
        return b""
