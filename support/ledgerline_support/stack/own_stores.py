"""Makes sure that a throwaway stack keeps to its own addresses, before the suite writes to it.

A program may take an address from a file of its own, and reach its owner's database. Each link
counts as ours if it is named, if it shows an account that only our database has, or if its socket
ends at our part. A link with none of these is refused if anything shows that it leads elsewhere.
If nothing does, the service is unfinished or wrong, and is left to be judged.
"""

import re
import uuid
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import psycopg

from ledgerline_contracts import Service, operations
from ledgerline_contracts.operations import Operation
from ledgerline_contracts.services import url_variable
from ledgerline_support.client.api import Request
from ledgerline_support.common.errors import CannotRun, Failure

from .identity import absent_from_redis, named_in_postgres
from .insides import Address, Insides
from .stack import Stack

# Describes a connection that a service tries and cannot make, if there is one.
Attempts = Callable[[Service], str]
ADVICE = "Let a variable that is already set win over your own files and defaults."
STORE_VARIABLES = {"postgres": "POSTGRES_DSN", "redis": "REDIS_URL"}
_USUAL_PORTS = {"postgres": 5432, "redis": 6379}
# OTLP, Loki and Pyroscope, which an instrumented service may rightly call.
_TELEMETRY_PORTS = (4317, 4318, 3100, 4040)
# Each read of an account: at the service that has it, and at the gateway.
_READS: list[tuple[Operation[Any], Operation[Any]]] = [
    (operations.LEDGER_GET_ACCOUNT, operations.GET_ACCOUNT),
    (operations.INSIGHTS_READ, operations.INSIGHTS),
    (operations.NOTIFIER_READ, operations.NOTIFICATIONS),
]
# Those of the services that use Postgres and know no accounts.
_OTHER_READS: list[tuple[Operation[Any], Request]] = [
    (operations.FX_RATES, {}),
    (operations.SANCTIONS_SCREEN, {"body": {"merchant_name": "Corner Shop"}}),
]


def require_seeded_here(stack: Stack) -> None:
    """For when the seed has ended. Services that share its settings are then never started."""
    if not stack.stores.value("SELECT true FROM pg_stat_user_tables LIMIT 1"):
        raise CannotRun(
            "The seed ended, but made no table in the database that this run gave it in "
            f"POSTGRES_DSN. If it used another: {ADVICE[0].lower()}{ADVICE[1:]}"
        )


def require_own_addresses(
    stack: Stack, started: Collection[Service], attempts: Attempts = lambda _: ""
) -> None:
    """For when the `started` services answer. It only reads from them."""
    require_link = partial(_require_link, stack, attempts)
    try:
        instances = {service: stack.health(service).instance_id for service in started}
    except Failure as failure:
        raise CannotRun(f"The stack did not stay up.\n{failure}") from None
    for service in absent_from_redis(stack, instances):
        require_link(service, "redis")
    for read, request in _OTHER_READS:
        if read.service in started:
            # This makes it open a connection, if its pool had none.
            stack.api().send(read, **request).future.result()
            if not named_in_postgres(stack, instances[read.service]):
                require_link(read.service, "postgres")
    with _marked_account(stack) as marked:
        for direct, public in _READS:
            if direct.service not in started:
                continue
            if not _finds(stack, direct, marked):
                require_link(direct.service, "postgres", _sign(stack, direct, marked))
            elif "gateway" in started and not _finds(stack, public, marked):
                require_link("gateway", direct.service, _sign(stack, public, marked))


def _require_link(
    stack: Stack, attempts: Attempts, service: Service, part: Any, sign: str = ""
) -> None:
    variable = STORE_VARIABLES.get(part) or url_variable(part)
    insides = stack.insides[service]
    ends = {remote: insides.part_at(remote) for remote in _called(insides)}
    if part in ends.values():
        return
    telemetry = telemetry_ports(insides.environment())
    strangers = sorted(
        (port != _USUAL_PORTS.get(part), f"{host}:{port}")
        for (host, port), name in ends.items()
        if not name and port not in telemetry
    )
    if sign := sign or (
        f"it is connected to {strangers[0][1]} instead" if strangers else attempts(service)
    ):
        raise CannotRun(
            f"{service} does not use the {variable} that this run gave it: {sign}. "
            f"The suite has sent it nothing to write. {ADVICE}"
        )


def telemetry_ports(environment: Mapping[str, str]) -> set[int]:
    exported = " ".join(it for name, it in environment.items() if name.startswith("OTEL_"))
    return {*_TELEMETRY_PORTS, *map(int, re.findall(r":(\d{1,5})\b", exported))}


def _called(insides: Insides) -> set[Address]:
    """What the serving process is connected to. A wrapper such as `go run` has calls of its own."""
    sockets = insides.sockets()
    listening = {it.port for it in sockets if not it.remote}
    serving = {it.pid for it in sockets if it.port == insides.port}
    return {
        it.remote
        for it in sockets
        if it.remote and it.pid in serving and not listening & {it.port, it.remote[1]}
    }


@contextmanager
def _marked_account(stack: Stack) -> Iterator[uuid.UUID | None]:
    """An account that no other database has, even one with the same SEED."""
    marked = None
    # A table that is not the contract's is for a scenario to report.
    with suppress(psycopg.Error):
        marked = stack.stores.value(
            "INSERT INTO accounts (id, holder_name, currency, balance_minor, last_seq, seeded,"
            " created_at) SELECT %s, holder_name, currency, 0, 0, false, created_at"
            " FROM accounts LIMIT 1 RETURNING id",
            [uuid.uuid4()],
        )
    try:
        yield marked
    finally:
        with suppress(psycopg.Error):
            stack.stores.postgres.execute("DELETE FROM accounts WHERE id = %s", [marked])


def _status(stack: Stack, read: Operation[Any], account: object) -> int:
    return stack.api().send(read, id=account).future.result().status


def _finds(stack: Stack, read: Operation[Any], marked: uuid.UUID | None) -> bool:
    return _status(stack, read, marked or uuid.uuid4()) == 200


def _sign(stack: Stack, read: Operation[Any], marked: uuid.UUID | None) -> str:
    """A call that is not built yet answers 404 too, so it must be seen to find another account."""
    if not marked or _status(stack, read, marked) != 404:
        return ""
    others = stack.stores.column("SELECT id FROM accounts WHERE seeded LIMIT 1")
    for listing in (operations.LEDGER_LIST_ACCOUNTS, operations.LIST_ACCOUNTS):
        with suppress(Failure):
            others += [it.id for it in stack.api().get(listing, query={"limit": 1}).items]
    if any(_status(stack, read, other) == 200 for other in others):
        return "it finds other accounts, but not one that only this run's database has"
    return ""
