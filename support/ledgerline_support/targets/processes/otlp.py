"""A loopback endpoint that is offered to OpenTelemetry exporters, to see whether any takes it."""

import socket
import time
from contextlib import ExitStack, suppress

from ledgerline_support.stack.ports import LOOPBACK

_EXPORT_INTERVAL_MS = 100


class OtlpEndpoint:
    def __init__(self, cleanup: ExitStack) -> None:
        self._listener = cleanup.enter_context(socket.create_server((LOOPBACK, 0)))
        self._listener.setblocking(False)
        self._reached = False

    def environment(self) -> dict[str, str]:
        intervals = ("BSP_SCHEDULE_DELAY", "BLRP_SCHEDULE_DELAY", "METRIC_EXPORT_INTERVAL")
        return {f"OTEL_{name}": str(_EXPORT_INTERVAL_MS) for name in intervals} | {
            "OTEL_EXPORTER_OTLP_ENDPOINT": f"http://{LOOPBACK}:{self._listener.getsockname()[1]}"
        }

    def reached_within_an_export(self) -> bool:
        """Whether anything has connected, by now or within a few export intervals."""
        # No fence exists for an exporter's timer, so this is the one wait on the clock.
        time.sleep(3 * _EXPORT_INTERVAL_MS / 1000)
        with suppress(BlockingIOError):
            self._listener.accept()[0].close()
            self._reached = True
        return self._reached
