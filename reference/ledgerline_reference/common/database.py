"""A pool of Postgres connections whose outages become the contract's errors."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, TypeAlias
from uuid import UUID

import asyncpg
from asyncpg import exceptions
from asyncpg.pool import PoolConnectionProxy

from ledgerline_contracts import deadlines

from . import settings
from .errors import ApiError

if TYPE_CHECKING:
    Connection: TypeAlias = PoolConnectionProxy[asyncpg.Record]
else:
    Connection = PoolConnectionProxy

_PATIENCE = deadlines.LOCK_WAIT + 0.25
_GONE = (
    OSError,
    exceptions.InterfaceError,
    exceptions.InternalClientError,
    exceptions.PostgresConnectionError,
    exceptions.OperatorInterventionError,
    exceptions.TooManyConnectionsError,
)


class Database:
    connection_class: "type[asyncpg.Connection[asyncpg.Record]]" = asyncpg.Connection

    def __init__(self) -> None:
        self._pool: asyncpg.Pool[asyncpg.Record] | None = None
        self._closing: set[asyncio.Task[None]] = set()

    @classmethod
    async def open(cls, size: int, own_tables: str = "") -> "Database":
        database = cls()
        await database.resize(size)
        if own_tables:
            async with database.connection() as connection:
                await connection.execute(own_tables)
        return database

    async def resize(self, size: int) -> None:
        """Swaps in a pool of `size` connections. Work on the old pool runs to its end."""
        old = self._pool
        if old and old.get_max_size() == size:
            return
        self._pool = await asyncpg.create_pool(
            settings.POSTGRES_DSN,
            min_size=0,
            max_size=size,
            connection_class=self.connection_class,
            reset=_leave_as_it_is,
            command_timeout=30,
            server_settings={
                "application_name": settings.INSTANCE_ID,
                "lock_timeout": f"{_PATIENCE}s",
            },
        )
        if old:
            closing = asyncio.create_task(old.close())
            self._closing.add(closing)
            closing.add_done_callback(self._closing.discard)

    @asynccontextmanager
    async def connection(self) -> AsyncIterator[Connection]:
        pool = self._pool
        assert pool
        try:
            # The pool's own time-out would start a task for each caller.
            async with asyncio.timeout(_PATIENCE):
                connection = await pool.acquire()
            try:
                yield connection
            finally:
                await pool.release(connection, timeout=_PATIENCE)
        except (TimeoutError, exceptions.LockNotAvailableError) as error:
            raise ApiError("dependency_timeout", "The database took too long.") from error
        except _GONE as error:
            raise ApiError("dependency_unavailable", "The database is away.") from error


async def _leave_as_it_is(_: object) -> None:
    """Nothing here changes a session, so the pool's reset query would be a wasted round trip."""


async def require_account(connection: Connection, account_id: UUID) -> None:
    if not await connection.fetchval("SELECT true FROM accounts WHERE id = $1", account_id):
        raise ApiError("not_found", "There is no such account.")
