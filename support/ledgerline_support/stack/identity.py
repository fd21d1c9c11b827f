"""Proves, by reading alone, that services, database and Redis are one seeded Ledgerline.

Two stacks with the same SEED hold the same rows, so data cannot tell them apart. The names on
their connections can: each is an instance id that a service also reports in /healthz.
"""

import psycopg
from redis import RedisError

from ledgerline_contracts import SERVICES, Service, operations
from ledgerline_contracts.services import url_variable
from ledgerline_support.common.errors import CannotRun, Failure, require
from ledgerline_support.common.waiting import wait_until

from .stack import Stack

# A service that has just started may not have connected yet.
_CONNECT_SECONDS = 2


def require_one_ledgerline(stack: Stack) -> None:
    instances = {service: _instance(stack, service) for service in SERVICES}
    try:
        stack.manifest  # noqa: B018
        require_connected(stack, instances)
    except psycopg.errors.UndefinedTable:
        raise CannotRun("The database at POSTGRES_DSN is not a seeded Ledgerline's.") from None
    except (psycopg.Error, RedisError) as error:
        variable = "REDIS_URL" if isinstance(error, RedisError) else "POSTGRES_DSN"
        raise CannotRun(f"Cannot use {variable}: {str(error).splitlines()[0]}") from None
    except Failure as failure:
        cause = f"Expected: {failure.expected}. Seen: {failure.seen}."
        raise CannotRun(f"This is not one seeded Ledgerline. {cause}") from None


def _instance(stack: Stack, service: Service) -> str:
    where = f"{stack.addresses.urls[service]} ({url_variable(service)})"
    try:
        health = stack.health(service)
    except Failure as failure:
        raise CannotRun(f"No Ledgerline {service} answers at {where}: {failure.seen}.") from None
    if health.service != service:
        raise CannotRun(f"{health.service} answers at {where}, not {service}.")
    return health.instance_id


def absent_from_redis(stack: Stack, instances: dict[Service, str]) -> list[Service]:
    """The services after whose instance no client of the stack's Redis is named."""

    def absent() -> list[Service]:
        database = str(stack.stores.redis.get_connection_kwargs().get("db", 0))
        clients = stack.stores.redis.client_list()
        names = {client["name"] for client in clients if client["db"] == database}
        return [service for service, instance in instances.items() if instance not in names]

    return [] if wait_until(lambda: not absent(), _CONNECT_SECONDS) else absent()


def named_in_postgres(stack: Stack, instance: str) -> bool:
    return bool(
        stack.stores.value(
            "SELECT true FROM pg_stat_activity"
            " WHERE datname = current_database() AND application_name = %s",
            [instance],
        )
    )


def require_connected(stack: Stack, instances: dict[Service, str]) -> None:
    absent = absent_from_redis(stack, instances)
    require(
        not absent,
        "each service is a client of the Redis at REDIS_URL, with its instance id as its name",
        f"no such client for {', '.join(absent)}",
        "CLIENT SETNAME, or the client name option of the Redis library",
    )
    # A read makes ledger open a connection, if its pool had none.
    stack.api().call(operations.GET_ACCOUNT, id=stack.manifest.probe_account_id)
    require(
        named_in_postgres(stack, instances["ledger"]),
        "ledger is a client of the database at POSTGRES_DSN, with its instance id as its name",
        "no such connection",
        "the application_name of ledger's Postgres connections",
    )
