"""HTTP exchanges that end in bounded time and memory, whatever the other side does."""

import asyncio
import math
import re
import shlex
import threading
import time
from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Self

import uvloop

from ledgerline_support.common.text import ms, shorten

from .connection import MAX_ANSWER_BYTES, REFUSED, Connection, tls_context
from .messages import Headers, chunk, request_head

__all__ = ["MAX_ANSWER_BYTES", "REFUSED", "Exchange", "Http"]


@dataclass
class Exchange:
    method: str
    url: str
    request_headers: Mapping[str, str] = field(default_factory=dict)
    request_body: bytes | None = None
    # 0 when no complete answer came; `problem` then says why.
    status: int = 0
    headers: Mapping[str, str] = field(default_factory=dict)
    body: bytes = b""
    problem: str = ""
    started: float = 0.0
    finished: float = 0.0

    @property
    def seconds(self) -> float:
        return self.finished - self.started

    @property
    def media_type(self) -> str:
        return self.headers.get("content-type", "").partition(";")[0].strip().lower()

    @property
    def timed_out(self) -> bool:
        return self.status == 504 or self.problem.startswith("no answer")

    def curl(self) -> str:
        words = ["curl", "-i", "-X", self.method, self.url]
        for name, value in self.request_headers.items():
            words += ["-H", f"{name}: {value}" if value else f"{name};"]
        if self.request_body is None:
            return shlex.join(words)
        if self.request_body.decode(errors="surrogateescape").isprintable():
            return shlex.join([*words, "--data-raw", _text(self.request_body, 1200)])
        # A command line cannot hold NUL, and a report no byte outside UTF-8.
        octal = re.sub(rb"[^ -~]|[%\\]|^-", lambda it: b"\\%03o" % ord(it[0]), self.request_body)
        printf = shlex.join(["printf", _text(octal, 1200)])
        return f"{printf} | {shlex.join([*words, '--data-binary', '@-'])}"

    def __str__(self) -> str:
        answer = self.problem or f"{self.status} {self.media_type} {_text(self.body, 600)}"
        return f"{self.curl()}\n  -> after {ms(self.seconds)}: {answer}"


def _text(content: bytes, length: int) -> str:
    return shorten(content.decode(errors="backslashreplace"), length)


class _SingleUse(Connection):
    """Never reused, so the server cannot close it for being idle just as we send on it."""

    def __init__(self, exchange: Exchange, max_bytes: int) -> None:
        super().__init__(max_bytes)
        self.exchange = exchange
        self.outcome: Future[Exchange] = Future()

    async def send(self) -> None:
        try:
            await self._send()
        except Exception as error:
            # The caller's mistake, which must not pass for the target's silence.
            self.outcome.set_exception(error)

    async def _send(self) -> None:
        exchange, content = self.exchange, self.exchange.request_body or b""
        chunked = "Transfer-Encoding" in exchange.request_headers
        length = None if chunked else len(content)
        try:
            origin, head = request_head(
                exchange.method, exchange.url, exchange.request_headers, length
            )
        except ValueError as error:
            self.fail(f"not a valid request ({error})")
            return
        await self.open(origin, head if chunked else head + content)
        if chunked:
            # Breaks off inside each character of several bytes, long enough to make a new read.
            for piece in filter(None, re.split(b"(?<=[\xc0-\xff])", content)):
                self.write(chunk(piece))
                await asyncio.sleep(0.01)
            self.write(chunk(b""))

    def answered(self) -> None:
        self.exchange.status, self.exchange.body = self.status, bytes(self.body)
        self._finish()

    def failed(self, problem: str) -> None:
        self.exchange.problem = problem
        self._finish()

    def _finish(self) -> None:
        self.exchange.finished = time.monotonic()
        self.exchange.headers = Headers(self.fields if self.status else [])
        self.close()
        if self.outcome.set_running_or_notify_cancel():
            self.outcome.set_result(self.exchange)


class Http:
    """Sends from a loop of its own: only there can a whole exchange be given one deadline."""

    def __init__(self, tls: bool = False) -> None:
        if tls:
            # Now, so that it is no part of the first call's time.
            tls_context()
        # When requests were last sent on a schedule beside these, by time.monotonic().
        self.load_ended = -math.inf
        self._loop = uvloop.new_event_loop()
        self._under_way: set[_SingleUse] = set()
        self._left = asyncio.Event()
        self._thread = threading.Thread(target=self._run, name="http", daemon=True)
        self._thread.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._loop.call_soon_threadsafe(self._left.set)
        self._thread.join()

    def submit(
        self, exchange: Exchange, timeout: float, max_bytes: int = MAX_ANSWER_BYTES
    ) -> Future[Exchange]:
        """Sends the request and fills in the rest of `exchange`. Redirects are not followed."""
        call = _SingleUse(exchange, max_bytes)
        self._loop.call_soon_threadsafe(self._start, call, timeout)
        return call.outcome

    def _start(self, call: _SingleUse, seconds: float) -> None:
        call.exchange.started = time.monotonic()
        deadline = self._loop.call_later(seconds, call.time_out, seconds)
        sending = self._loop.create_task(call.send())
        self._under_way.add(call)

        def tidy() -> None:
            call.close()
            deadline.cancel()
            sending.cancel()
            self._under_way.discard(call)

        # Through the loop, since whoever cancels the future runs this on their own thread.
        call.outcome.add_done_callback(lambda _: self._loop.call_soon_threadsafe(tidy))

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._left.wait())
            for call in list(self._under_way):
                call.close()
                call.outcome.cancel()
