"""A span for each SQL statement, and how long callers wait for a connection."""

from collections.abc import AsyncIterator, Iterator
from contextlib import (
    AbstractContextManager,
    AsyncExitStack,
    asynccontextmanager,
    contextmanager,
    nullcontext,
)
from itertools import count
from typing import Any

import asyncpg
from opentelemetry.trace import SpanKind
from prometheus_client import Gauge, Histogram

from ledgerline_reference.common.database import Connection, Database

from .metrics import BUCKETS, registry
from .traces import inner_span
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
    operation = query.split(None, 1)[0].rstrip(";")
    # The text alone. The values that go with it are customers' data.
    attributes = {"db.system.name": "postgresql", "db.query.text": query}
    return inner_span(operation, SpanKind.CLIENT, attributes)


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

    @asynccontextmanager
    async def connection(self) -> AsyncIterator[Connection]:
        idle = self._pool and self._pool.get_idle_size()
        async with AsyncExitStack() as held:
            with nullcontext() if idle else self._measure_wait():
                connection = await held.enter_async_context(super().connection())
            yield connection

    @contextmanager
    def _measure_wait(self) -> Iterator[None]:
        with (
            inner_span("wait for a connection", SpanKind.INTERNAL, {}),
            self._waiting.track_inprogress(),
            self._wait.time(),
        ):
            yield

    def _used(self) -> int:
        return self._pool.get_size() - self._pool.get_idle_size() if self._pool else 0
