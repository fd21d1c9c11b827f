"""A span for each SQL statement, and how long callers wait for a connection."""

from collections.abc import AsyncIterator
from contextlib import (
    AbstractAsyncContextManager,
    AbstractContextManager,
    AsyncExitStack,
    asynccontextmanager,
    nullcontext,
)
from itertools import count
from typing import Any

import asyncpg
from opentelemetry.trace import SpanKind
from prometheus_client import Gauge, Histogram

from ledgerline_reference.common.database import Connection, Database

from .metrics import BUCKETS, registry
from .traces import Step, in_a_trace
from .wiring import replaces

_WAIT = Histogram(
    "db_client_connection_wait_time_seconds",
    "How long callers waited when the pool had no idle connection.",
    ["pool"],
    buckets=BUCKETS,
    registry=registry,
)
_WAITING = Gauge(
    "db_client_connection_pending_requests",
    "Callers that are waiting for a connection.",
    ["pool"],
    registry=registry,
)
_USED = Gauge("db_client_connection_used", "Connections in use.", ["pool"], registry=registry)
_MAX = Gauge("db_client_connection_max", "The size of the pool.", ["pool"], registry=registry)
_pool_numbers = count(1)


def _statement(query: str) -> AbstractContextManager[None]:
    # BEGIN does no work and waits for nothing, and a span is not free.
    if query == "BEGIN;" or not in_a_trace():
        return nullcontext()
    # The text alone. The values that go with it are customers' data.
    attributes = {"db.system.name": "postgresql", "db.query.text": query}
    return Step(query.split(None, 1)[0].rstrip(";"), SpanKind.CLIENT, attributes)


class TracedConnection(asyncpg.Connection):
    async def execute(self, query: str, *values: Any, **options: Any) -> str:
        with _statement(query):
            return await super().execute(query, *values, **options)

    async def fetch(self, query: str, *values: Any, **options: Any) -> Any:
        with _statement(query):
            return await super().fetch(query, *values, **options)

    async def fetchrow(self, query: str, *values: Any, **options: Any) -> Any:
        with _statement(query):
            return await super().fetchrow(query, *values, **options)

    async def fetchval(self, query: str, *values: Any, **options: Any) -> Any:
        with _statement(query):
            return await super().fetchval(query, *values, **options)


@replaces(Database)
class ObservedDatabase(Database):
    connection_class = TracedConnection

    def __init__(self) -> None:
        super().__init__()
        pool = next(_pool_numbers)
        self._wait = _WAIT.labels(pool)
        self._waiting = _WAITING.labels(pool)
        _USED.labels(pool).set_function(self._used)
        _MAX.labels(pool).set_function(lambda: self._pool.get_max_size() if self._pool else 0)

    def connection(self) -> AbstractAsyncContextManager[Connection]:  # type: ignore[override]
        if self._pool and self._pool.get_idle_size():
            return super().connection()
        return self._awaited_connection()

    @asynccontextmanager
    async def _awaited_connection(self) -> AsyncIterator[Connection]:
        span = Step("wait for a connection", SpanKind.INTERNAL, {}) if in_a_trace() else None
        async with AsyncExitStack() as held:
            with span or nullcontext(), self._waiting.track_inprogress(), self._wait.time():
                connection = await held.enter_async_context(super().connection())
            yield connection

    def _used(self) -> int:
        return self._pool.get_size() - self._pool.get_idle_size() if self._pool else 0
