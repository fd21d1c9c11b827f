"""All of a stack's telemetry in one place: OTLP, /metrics and the services' own output."""

import threading
from collections import deque
from collections.abc import Iterable
from contextlib import ExitStack
from itertools import groupby, islice

from ledgerline_contracts import SERVICES, Service
from ledgerline_support.common.repeating import repeat
from ledgerline_support.stack.stack import Stack

from .forwarding import as_export, forwarders
from .json_lines import parse_line
from .otlp import Export
from .receiver import Receiver
from .records import Batch, Signal, Sink
from .scraping import scrape
from .tailing import Tail

_KEPT_BYTES = 32 * 2**20
# What keeping an export costs beyond its payload, so that empty ones are capped too.
_OVERHEAD = 200
_BATCH_DELAY_MS = 100
_TAIL_SECONDS = 0.1


class Collector:
    """Make one, give `exports` to `Launch`, open the stack, then `watch` it."""

    def __init__(
        self,
        cleanup: ExitStack,
        *,
        sink: Sink | None = None,
        forward: Iterable[str] = (),
        name_services: bool = False,
        metric_seconds: float = 0.25,
    ) -> None:
        self.metric_seconds = metric_seconds
        self._sink = sink
        self._name_services = name_services
        self._lock = threading.Lock()
        self._kept: deque[Export] = deque()
        self._kept_bytes = 0
        # How many exports have ever arrived. A value of it marks a place among them.
        self.position = 0
        self.latest: dict[tuple[Service, Signal], Export] = {}
        self.forwarders = forwarders(forward)
        self.receiver = Receiver(cleanup, self._take)

    def exports(self, service: Service, host: str) -> dict[str, str]:
        """The protocol is left to the service, since its endpoint speaks them all."""
        return {
            "OTEL_EXPORTER_OTLP_ENDPOINT": self.receiver.endpoint(service, host),
            "OTEL_EXPORTER_OTLP_INSECURE": "true",
            "OTEL_BSP_SCHEDULE_DELAY": str(_BATCH_DELAY_MS),
            "OTEL_BLRP_SCHEDULE_DELAY": str(_BATCH_DELAY_MS),
            "OTEL_METRIC_EXPORT_INTERVAL": str(round(self.metric_seconds * 1000)),
        } | ({"OTEL_SERVICE_NAME": service} if self._name_services else {})

    def watch(self, stack: Stack) -> None:
        """Passes on the output and /metrics of a stack until it closes, if anyone wants them."""
        for forwarder in self.forwarders:
            forwarder.start(stack.cleanup, stack.reach)
        if self._sink or any(it.signal == "logs" for it in self.forwarders):
            tail = Tail(stack, from_start=True)
            repeat(stack.cleanup, _TAIL_SECONDS, lambda: self._pass_lines(stack, tail))
        if self._sink:
            repeat(stack.cleanup, self.metric_seconds, lambda: self._pass_metrics(stack))

    def since(self, position: int) -> tuple[list[Export], int]:
        """The exports after `position` that are still kept, and the position after them."""
        with self._lock:
            newest = list(islice(reversed(self._kept), self.position - position))
            return newest[::-1], self.position

    def _take(self, export: Export) -> None:
        for forwarder in self.forwarders:
            forwarder.take(export)
        if self._sink:
            self._deliver(export.batch())
            return
        with self._lock:
            self.position += 1
            self.latest[export.service, export.signal] = export
            self._kept.append(export)
            self._kept_bytes += len(export.payload) + _OVERHEAD
            while self._kept_bytes > _KEPT_BYTES:
                self._kept_bytes -= len(self._kept.popleft().payload) + _OVERHEAD

    def _deliver(self, batch: Batch) -> None:
        if self._sink and (batch.spans or batch.logs or batch.points):
            with self._lock:
                self._sink(batch)

    def _pass_lines(self, stack: Stack, tail: Tail) -> None:
        lines = [(service, at, stack.safe(line)) for service, at, line in tail.lines()]
        for service, own in groupby(lines, key=lambda it: it[0]) if self.forwarders else ():
            export = as_export(service, ((at, line) for _, at, line in own))
            for forwarder in self.forwarders:
                forwarder.take(export)
        if self._sink:
            self._deliver(Batch(logs=[parse_line(it, line, at) for it, at, line in lines]))

    def _pass_metrics(self, stack: Stack) -> None:
        scrapes = scrape(stack, SERVICES).values()
        self._deliver(Batch(points=[point for it in scrapes for point in it.points]))
