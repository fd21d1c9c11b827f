"""Passes telemetry on to real back ends, over OTLP/HTTP."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from typing import get_args

from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from opentelemetry.proto.common.v1.common_pb2 import AnyValue, KeyValue

from ledgerline_contracts import Service
from ledgerline_support.client.http import Exchange, Http
from ledgerline_support.common.errors import unknown
from ledgerline_support.common.text import safe, shorten
from ledgerline_support.stack.addresses import checked

from .otlp import Export
from .over_http import PROTOBUF
from .records import Signal

# Marks the lines of a service's own output, as OpenTelemetry's file log receiver does.
OUTPUT_ATTRIBUTE = "log.iostream"
_SIGNALS: tuple[Signal, ...] = get_args(Signal)
_MAX_WAITING_BYTES = 32 * 2**20
_RETRYABLE = (429, 502, 503, 504)
_LAST_CHANCE_SECONDS = 2


def forwarders(entries: Iterable[str]) -> list["Forwarder"]:
    """One for each signal of each entry, which is `URL` or `SIGNAL=URL`."""
    wanted: dict[tuple[Signal, str], None] = {}
    for entry in entries:
        word, equals, rest = entry.partition("=")
        named = bool(equals) and word.strip().isalpha()
        url = checked("--forward", (rest if named else entry).strip())
        signals = [it for it in _SIGNALS if not named or it == word.strip().lower()]
        if not signals:
            raise unknown("signal", word, _SIGNALS)
        if whole := [it for it in signals if url.endswith(f"/v1/{it}")]:
            wanted[whole[0], url] = None
        else:
            wanted |= {(signal, f"{url}/v1/{signal}"): None for signal in signals}
    return [Forwarder(signal, url) for signal, url in wanted]


class Forwarder:
    """Never holds up the stack: what a back end cannot take in time is dropped, oldest first."""

    def __init__(self, signal: Signal, url: str) -> None:
        self.signal, self._url = signal, url
        # Why the last export was not delivered; empty if it was.
        self.problem = ""
        self._waiting: deque[bytes] = deque()
        self._waiting_bytes = 0
        self._changed = threading.Condition()
        self._closing = False

    def start(self, cleanup: ExitStack, reach: Callable[[str], str]) -> None:
        """Exports wait until now, since the back end may be a part of the stack."""
        self._url = reach(self._url)
        thread = threading.Thread(target=self._work, daemon=True)
        thread.start()
        cleanup.callback(thread.join, _LAST_CHANCE_SECONDS)
        cleanup.callback(self._close)

    def __str__(self) -> str:
        return safe(self._url)

    def take(self, export: Export) -> None:
        if export.signal != self.signal:
            return
        with self._changed:
            self._waiting.append(export.payload)
            self._waiting_bytes += len(export.payload)
            while self._waiting_bytes > _MAX_WAITING_BYTES:
                self._waiting_bytes -= len(self._waiting.popleft())
            self._changed.notify()

    def _close(self) -> None:
        with self._changed:
            self._closing = True
            self._changed.notify()

    def _work(self) -> None:
        with Http() as client:
            while payload := self._next():
                while not self._settled(client, payload):
                    if self._closing:
                        return
                    time.sleep(0.5)

    def _next(self) -> bytes:
        """Up to about 1 MiB of what waits. Protobuf messages merge by being joined."""
        with self._changed:
            joined = b""
            while not joined and (self._waiting or not self._closing):
                self._changed.wait_for(lambda: self._waiting or self._closing)
                while self._waiting and len(joined) < 2**20:
                    joined += self._waiting.popleft()
            self._waiting_bytes -= len(joined)
            return joined

    def _settled(self, client: Http, payload: bytes) -> bool:
        """Whether the back end has taken it, or has refused it for good."""
        export = Exchange("POST", self._url, {"Content-Type": PROTOBUF}, payload)
        answer = client.submit(export, 5).result()
        if answer.problem:
            self.problem = f"{self} cannot be reached ({answer.problem})"
            return False
        said = safe(shorten(answer.body.decode(errors="replace"), 200))
        self.problem = "" if answer.status < 300 else f"{self} answered {answer.status} {said}"
        return answer.status not in _RETRYABLE


def as_export(service: Service, lines: Iterable[tuple[int, str]]) -> Export:
    """Lines of a service's own output, as a log agent would ship them."""
    request = ExportLogsServiceRequest()
    group = request.resource_logs.add()
    group.resource.attributes.add(key="service.name", value=AnyValue(string_value=service))
    records = group.scope_logs.add().log_records
    mark = [KeyValue(key=OUTPUT_ATTRIBUTE, value=AnyValue(string_value="stdout"))]
    for at, line in lines:
        records.add(time_unix_nano=at, body=AnyValue(string_value=line), attributes=mark)
    return Export(service, "logs", request.SerializeToString())
