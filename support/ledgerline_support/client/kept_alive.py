"""Exchanges that follow one another on one connection, as those of a browser or a proxy do."""

import asyncio
import time
from collections.abc import Iterable

from ledgerline_contracts import deadlines

from .connection import Connection
from .http import Exchange
from .messages import Headers, Origin, request_head


class _Kept(Connection):
    def begin(self, exchange: Exchange) -> None:
        self.exchange, self.ended, self.unanswered = exchange, asyncio.Event(), False
        exchange.problem, exchange.started = "", time.monotonic()

    async def end(self) -> None:
        deadline = asyncio.get_running_loop().call_later(
            deadlines.ANSWER, self.time_out, deadlines.ANSWER
        )
        await self.ended.wait()
        deadline.cancel()

    def answered(self) -> None:
        self.exchange.status, self.exchange.body = self.status, bytes(self.body)
        self.exchange.headers = Headers(self.fields)
        self._finish()

    def failed(self, problem: str) -> None:
        self.exchange.problem = problem
        self.unanswered = not self.status and not self.exchange.timed_out
        self._finish()

    def _finish(self) -> None:
        self.exchange.finished = time.monotonic()
        self.ended.set()


def exchange_in_turn(exchanges: Iterable[Exchange]) -> None:
    """Fills in each exchange. A server may close a connection, and then gets a new one."""
    asyncio.run(_exchange_in_turn(exchanges))


async def _exchange_in_turn(exchanges: Iterable[Exchange]) -> None:
    kept: dict[Origin, _Kept] = {}
    try:
        for it in exchanges:
            content = it.request_body or b""
            origin, head = request_head(it.method, it.url, it.request_headers, len(content))
            if not await _reuse(kept.get(origin), it, head + content):
                connection = kept[origin] = _Kept()
                connection.begin(it)
                opening = asyncio.create_task(connection.open(origin, head + content))
                await connection.end()
                opening.cancel()
    finally:
        for connection in kept.values():
            connection.close()


async def _reuse(connection: _Kept | None, exchange: Exchange, request: bytes) -> bool:
    if not connection or not connection.send_next(request):
        return False
    connection.begin(exchange)
    await connection.end()
    return not connection.unanswered
