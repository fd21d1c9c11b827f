"""One HTTP/1.1 connection, which reads answers in bounded memory whatever the other side does.

The suite's client and the load driver both build on it, and each keeps its own deadlines.
"""

import asyncio
import os
import socket
import ssl
from abc import ABC, abstractmethod
from contextlib import suppress
from functools import cache
from typing import cast

from httptools import HttpParserError, HttpParserUpgrade, HttpResponseParser

from .messages import Headers, Origin

MAX_ANSWER_BYTES = 1024 * 1024
REFUSED = "the connection was refused"
RESET = "the connection was reset"

_MOST_HEADERS = 256
_MOST_HEADER_BYTES = 100 * 1024


@cache
def tls_context() -> ssl.SSLContext:
    """Loading the root certificates takes 20 ms, which plain HTTP need not pay."""
    return ssl.create_default_context()


class Connection(asyncio.Protocol, ABC):
    """Carries one exchange at a time. Each ends in one call of `answered` or of `failed`.

    Nothing is ever sent again, and no redirect is followed.
    """

    def __init__(self, max_body: int = MAX_ANSWER_BYTES) -> None:
        self.closed = False
        # From when a request is due until its exchange ends. A new connection is made for one.
        self.awaited = True
        # The answer so far. Its status is 0 until its headers are complete.
        self.status = 0
        self.fields: list[tuple[bytes, bytes]] = []
        self.body = bytearray()
        self._max_body = max_body
        self._transport: asyncio.Transport | None = None
        self._complete = False
        self._reusable = False
        self._bytes_since_body = 0
        self._parser = HttpResponseParser(self)
        # What curl and browsers also let pass.
        self._parser.set_dangerous_leniencies(
            lenient_chunked_length=True,
            lenient_optional_cr_before_lf=True,
            lenient_spaces_after_chunk_size=True,
        )

    @abstractmethod
    def answered(self) -> None:
        """`status`, `fields` and `body` hold the whole answer, until this returns."""

    @abstractmethod
    def failed(self, problem: str) -> None:
        """The connection is closed. `status`, `fields` and `body` hold whatever had come."""

    async def open(self, origin: Origin, request: bytes) -> None:
        """Connects, and sends the first request or the beginning of it."""
        tls = tls_context() if origin.tls else None
        try:
            loop = asyncio.get_running_loop()
            await loop.create_connection(lambda: self, origin.host, origin.port, ssl=tls)
        except ssl.SSLError as error:
            self.fail(f"no TLS connection ({getattr(error, 'verify_message', error.reason)})")
        except (socket.gaierror, UnicodeError):
            self.fail(f"no host is named {origin.host}")
        except OSError:
            self.fail(REFUSED)
        else:
            self.write(request)

    def send_next(self, request: bytes) -> bool:
        """Begins another exchange, unless the connection has been closed since the last."""
        if not self._transport or self._transport.is_closing():
            return False
        self.awaited = True
        self._transport.write(request)
        return True

    def write(self, content: bytes) -> None:
        # A transport that is closing will yet report why.
        if self._transport and not self._transport.is_closing():
            self._transport.write(content)

    def fail(self, problem: str) -> None:
        awaited = self.awaited
        self.close()
        if awaited:
            self.failed(problem)
        self._forget_answer()

    def time_out(self, seconds: float) -> None:
        begun = ", though one had begun to drip in" if self.status else ""
        self.fail(f"no answer within {seconds:g} s{begun}")

    def close(self) -> None:
        """An exchange that is under way is given up without a word."""
        self.closed, self.awaited = True, False
        if self._transport:
            self._transport.abort()

    # What the event loop calls.

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        if self.closed:
            self._transport.abort()

    def data_received(self, data: bytes) -> None:
        if not self.awaited:
            self.close()
            return
        self._bytes_since_body += len(data)
        try:
            self._parser.feed_data(data)
        except (HttpParserError, HttpParserUpgrade) as error:
            if not self._complete:
                cause = error if isinstance(error, HttpParserError) else "a switch of protocols"
                self.fail(f"no valid HTTP answer ({cause})")
                return
            self._reusable = False
        if len(self.body) > self._max_body:
            self.fail(f"a body of over {self._max_body // 2**20} MiB")
        elif len(self.fields) > _MOST_HEADERS or self._bytes_since_body > _MOST_HEADER_BYTES:
            self.fail("no valid HTTP answer (its headers are too large)")
        elif self._complete:
            self._deliver()
        else:
            self.unfinished(len(data))

    def unfinished(self, received: int) -> None:
        """Called after each read, of so many bytes, that leaves more of the answer to come."""

    def connection_lost(self, error: Exception | None) -> None:
        if error and self.awaited:
            self._read_what_is_left()
        self._reusable = False
        if error:
            self.fail(RESET)
        elif not self.status:
            self.fail("no valid HTTP answer (the connection was closed without one)")
        elif Headers(self.fields).keys() & {"content-length", "transfer-encoding"}:
            self.fail("no valid HTTP answer (the connection was closed in the middle of the body)")
        elif self.awaited:
            self._deliver()
        self._transport = None
        # It refers back to this object, which would else wait for the garbage collector.
        del self._parser

    # What the parser calls.

    def on_message_begin(self) -> None:
        if self._complete:
            raise HttpParserError("a second answer")

    def on_header(self, name: bytes, value: bytes) -> None:
        self.fields.append((name, value))

    def on_headers_complete(self) -> None:
        self.status = self._parser.get_status_code()

    def on_body(self, body: bytes) -> None:
        self.body += body
        self._bytes_since_body = 0

    def on_message_complete(self) -> None:
        if 100 <= self.status < 200:
            self.status, self.fields = 0, []
        else:
            self._complete, self._reusable = True, self._parser.should_keep_alive()

    def _deliver(self) -> None:
        self.awaited = False
        if not self._reusable:
            self.close()
        self.answered()
        self._forget_answer()

    def _forget_answer(self) -> None:
        self.status = self._bytes_since_body = 0
        self._complete = False
        self.fields, self.body = [], bytearray()

    def _read_what_is_left(self) -> None:
        """A server may answer and hang up before a body is all sent. A failed write hides that."""
        assert self._transport
        plain = not self._transport.get_extra_info("sslcontext")
        if plain and (peer := self._transport.get_extra_info("socket")):
            with suppress(OSError):
                self.data_received(os.read(peer.fileno(), 65536))
