"""HTTP exchanges that end in bounded time and memory, whatever the other side does."""

import asyncio
import re
import shlex
import ssl
import threading
import time
from collections.abc import AsyncIterator, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import Self

import httpx

from ledgerline_support.common.text import ms, shorten

MAX_ANSWER_BYTES = 1024 * 1024
REFUSED = "the connection was refused"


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
        if self.request_body is not None:
            words += ["--data-raw", _text(self.request_body, 1200)]
        return shlex.join(words)

    def __str__(self) -> str:
        answer = self.problem or f"{self.status} {self.media_type} {_text(self.body, 600)}"
        return f"{self.curl()}\n  -> after {ms(self.seconds)}: {answer}"


def _text(content: bytes, length: int) -> str:
    return shorten(content.decode(errors="backslashreplace"), length)


async def _in_chunks(content: bytes) -> AsyncIterator[bytes]:
    """Breaks off inside each character of several bytes, for long enough to make a new read."""
    for chunk in re.split(b"(?<=[\xc0-\xff])", content):
        yield chunk
        await asyncio.sleep(0.01)


class Http:
    """Sends from a loop of its own: only there can a whole exchange be given one deadline."""

    def __init__(self, tls: bool = False) -> None:
        self._client = httpx.AsyncClient(
            # Loading the root certificates takes 20 ms, which plain HTTP need not pay.
            verify=tls or ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
            trust_env=False,
            timeout=None,
            # No connection is reused, so none can be closed by the server just as we send on it.
            limits=httpx.Limits(max_connections=None, max_keepalive_connections=0),
            headers={"Accept-Encoding": "identity", "User-Agent": "ledgerline-acceptance"},
            cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
        )
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        asyncio.run_coroutine_threadsafe(self._abandon_calls(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)

    def submit(
        self, exchange: Exchange, timeout: float, max_bytes: int = MAX_ANSWER_BYTES
    ) -> Future[Exchange]:
        """Sends the request and fills in the rest of `exchange`. Redirects are not followed."""
        return asyncio.run_coroutine_threadsafe(
            self._complete(exchange, timeout, max_bytes), self._loop
        )

    async def _complete(self, exchange: Exchange, seconds: float, max_bytes: int) -> Exchange:
        exchange.started = time.monotonic()
        try:
            async with asyncio.timeout(seconds):
                await self._send(exchange, max_bytes)
        except TimeoutError:
            begun = ", though one had begun to drip in" if exchange.headers else ""
            exchange.problem = f"no answer within {seconds:g} s{begun}"
        except httpx.ConnectError:
            exchange.problem = REFUSED
        except httpx.RemoteProtocolError as error:
            exchange.problem = f"no valid HTTP answer ({shorten(str(error), 200)})"
        except httpx.InvalidURL as error:
            exchange.problem = f"not a valid URL ({error})"
        except (httpx.HTTPError, OSError):
            exchange.problem = "the connection was reset"
        exchange.finished = time.monotonic()
        return exchange

    async def _send(self, exchange: Exchange, max_bytes: int) -> None:
        content, chunked = exchange.request_body, "Transfer-Encoding" in exchange.request_headers
        async with self._client.stream(
            exchange.method,
            exchange.url,
            headers=httpx.Headers(exchange.request_headers, encoding="utf-8"),
            content=_in_chunks(content) if content and chunked else content,
        ) as response:
            exchange.headers = response.headers
            body = bytearray()
            async for chunk in response.aiter_raw():
                body += chunk
                if len(body) > max_bytes:
                    exchange.problem = f"a body of over {max_bytes // 2**20} MiB"
                    return
        exchange.status, exchange.body = response.status_code, bytes(body)

    async def _abandon_calls(self) -> None:
        calls = asyncio.all_tasks() - {asyncio.current_task()}
        for call in calls:
            call.cancel()
        await asyncio.gather(*calls, return_exceptions=True)
