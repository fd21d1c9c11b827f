"""The suite's own connections to Postgres and Redis."""

import re
from typing import Any, LiteralString, Self

import psycopg
import redis
from psycopg.abc import Params
from psycopg.rows import DictRow, dict_row

from ledgerline_support.common.errors import CannotRun

from .addresses import Addresses, keeping, parameters

Postgres = psycopg.Connection[DictRow]
STORE_ERRORS = (psycopg.Error, redis.RedisError)
# By the variable that names the user who was refused.
DENIALS = {
    "POSTGRES_DSN": psycopg.errors.InsufficientPrivilege,
    "REDIS_URL": redis.exceptions.NoPermissionError,
}
_LIBPQ_PARAMETERS = {option.keyword.decode() for option in psycopg.pq.Conninfo.get_defaults()}
# How the drivers of Go and Python, Java and Prisma name the schema that holds the tables.
_SCHEMA_PARAMETERS = ("search_path", "currentSchema", "schema")
_REDIS_SETTINGS: dict[str, Any] = {
    "decode_responses": True,
    "encoding": "utf-8",
    "encoding_errors": "surrogateescape",
    "socket_timeout": 3,
    "socket_connect_timeout": 3,
}


def connect(dsn: str) -> Postgres:
    """The DSN may be written for another driver, whose own parameters are left out."""
    given = parameters(dsn)
    options = [given.get("options", ""), "-c statement_timeout=60s -c lock_timeout=6s"]
    for schemas in filter(None, map(given.get, _SCHEMA_PARAMETERS)):
        # Extensions stay where the default path finds them.
        options.append("-c search_path=" + re.sub(r"([\s\\])", r"\\\1", f"{schemas},public"))
    # Autocommit, since a transaction sees a frozen picture of the statistics views.
    return psycopg.connect(
        re.sub(r"^[\w+]+:", "postgresql:", keeping(dsn, _LIBPQ_PARAMETERS.__contains__)),
        autocommit=True,
        row_factory=dict_row,
        prepare_threshold=None,
        connect_timeout=3,
        application_name="ledgerline-acceptance",
        client_encoding="UTF8",
        options=" ".join([*options, "-c DateStyle=ISO -c TimeZone=UTC"]),
    )


def _redis(url: str) -> redis.Redis:
    try:
        # Left to itself, redis-py lets the URL's parameters win over ours.
        pool = redis.ConnectionPool(**redis.connection.parse_url(url) | _REDIS_SETTINGS)  # type: ignore[no-untyped-call]
        # It looks at them only when it makes a connection. This one is never opened.
        pool.connection_class(**pool.connection_kwargs)
    except (TypeError, ValueError, AttributeError, redis.RedisError) as error:
        named = [name for name in parameters(url) if f"'{name}'" in str(error)]
        which = ", ".join(named or parameters(url))
        raise CannotRun(f"REDIS_URL has a parameter that the suite cannot use: {which}.") from None
    return redis.Redis(connection_pool=pool)


class Connections:
    def __init__(self, addresses: Addresses) -> None:
        self._dsn = addresses.postgres_dsn
        self._postgres: Postgres | None = None
        # Untyped, since redis-py declares each reply as possibly awaitable.
        self.redis: Any = _redis(addresses.redis_url)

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
