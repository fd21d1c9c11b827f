"""The suite's own connections to Postgres and Redis."""

from typing import Any, LiteralString, Self

import psycopg
import redis
from psycopg.abc import Params
from psycopg.rows import DictRow, dict_row

from .addresses import Addresses

Postgres = psycopg.Connection[DictRow]
STORE_ERRORS = (psycopg.Error, redis.RedisError)


def connect(dsn: str) -> Postgres:
    # Autocommit, since a transaction sees a frozen picture of the statistics views.
    return psycopg.connect(
        dsn,
        autocommit=True,
        row_factory=dict_row,
        prepare_threshold=None,
        connect_timeout=3,
        application_name="ledgerline-acceptance",
        options="-c statement_timeout=60s -c lock_timeout=6s",
    )


class Connections:
    def __init__(self, addresses: Addresses) -> None:
        self._dsn = addresses.postgres_dsn
        self._postgres: Postgres | None = None
        # Untyped, since redis-py declares each reply as possibly awaitable.
        self.redis: Any = redis.Redis.from_url(
            addresses.redis_url,
            decode_responses=True,
            encoding_errors="surrogateescape",
            socket_timeout=3,
            socket_connect_timeout=3,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.drop()

    def drop(self) -> None:
        """Closes both. They are opened anew when next used."""
        self.redis.connection_pool.disconnect()
        if self._postgres:
            self._postgres.close()

    @property
    def postgres(self) -> Postgres:
        if not self._postgres or self._postgres.closed:
            self._postgres = connect(self._dsn)
        return self._postgres

    def rows(self, sql: LiteralString, values: Params | None = None) -> list[DictRow]:
        return self.postgres.execute(sql, values).fetchall()

    def column(self, sql: LiteralString, values: Params | None = None) -> list[Any]:
        return [next(iter(row.values())) for row in self.rows(sql, values)]

    def value(self, sql: LiteralString, values: Params | None = None) -> Any:
        return next(iter(self.column(sql, values)), None)
