"""Runs the stack's seed command again, into a scratch database."""

import json
import re
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace

import psycopg
from psycopg.sql import SQL, Identifier

from ledgerline_contracts import SeedManifest
from ledgerline_contracts.events import STREAM
from ledgerline_support.common.errors import CannotRun, Failure, Skipped
from ledgerline_support.common.notes import Notes
from ledgerline_support.evidence.stream import Stream, booking_in
from ledgerline_support.stack.addresses import with_database
from ledgerline_support.stack.connections import Connections
from ledgerline_support.stack.parts import run_to_end
from ledgerline_support.stack.stack import NEEDS_CONTROL, Stack, stored_manifest

from .seeded_rows import contract_columns

_SCRATCH = "ledgerline_suite_scratch"
_MOST_ENTRIES = 10_000
# Payments change these after the seeding.
_LIVE_COLUMNS = {("accounts", "balance_minor"), ("accounts", "last_seq")}


@dataclass
class SecondSeeding:
    seed: str
    printed: SeedManifest | None
    stored: SeedManifest
    tables: set[str]
    rows: dict[str, object]
    events_published: int


def seed_again(
    stack: Stack, notes: Notes, cleanup: ExitStack, seed: str, seconds: float
) -> SecondSeeding:
    stores = stack.stores
    if not stack.seeder:
        raise Skipped(f"This needs to run the seed command. {NEEDS_CONTROL}")
    _create_scratch(stack.stores, cleanup)
    stream = Stream(stores)
    stream.skip_to_end()
    started = time.monotonic()
    try:
        output = run_to_end(stack.seeder(_SCRATCH, seed), seconds)
    except CannotRun as error:
        expected = f"the seed fills the empty database at POSTGRES_DSN within {seconds:g} s"
        raise Failure(expected, str(error)) from None
    notes.evidence.append(f"seeded in {time.monotonic() - started:.1f} s")
    dsn = with_database(stack.addresses.postgres_dsn, _SCRATCH)
    with Connections(replace(stack.addresses, postgres_dsn=dsn)) as scratch:
        return SecondSeeding(
            seed,
            _manifest_in(output),
            stored_manifest(scratch),
            set(scratch.column("SELECT relname FROM pg_stat_user_tables")),
            fingerprints(scratch),
            _events_of_no_payment(stores, stream.position),
        )


def _events_of_no_payment(stores: Connections, after: str) -> int:
    """The events of an earlier scenario's payments may still be arriving."""
    entries = stores.redis.xrange(STREAM, f"({after}", count=_MOST_ENTRIES)
    ids = []
    for _, fields in entries:
        with suppress(Failure):
            ids.append(booking_in(fields).id)
    paid = set(
        stores.column("SELECT id FROM transactions WHERE id = ANY(%s) AND NOT seeded", [ids])
    )
    return len(entries) - sum(it in paid for it in ids)


def _create_scratch(stores: Connections, cleanup: ExitStack) -> None:
    def drop() -> None:
        stores.postgres.execute(f"DROP DATABASE IF EXISTS {_SCRATCH} WITH (FORCE)")

    try:
        drop()
        stores.postgres.execute(f"CREATE DATABASE {_SCRATCH}")
    except psycopg.errors.InsufficientPrivilege:
        raise Skipped("This needs a scratch database. Give POSTGRES_DSN's role CREATEDB.") from None
    cleanup.callback(drop)


def fingerprints(stores: Connections) -> dict[str, object]:
    """Our own, since the manifest's digest is the seed's word and might be a constant."""
    found = {}
    for table, columns in contract_columns().items():
        if table == "seed_manifest":
            continue
        fixed = [Identifier(name) for name in columns if (table, name) not in _LIVE_COLUMNS]
        query = SQL("SELECT sum(hash_record_extended(ROW({}), 0)) FROM {} WHERE {}").format(
            SQL(", ").join(fixed),
            Identifier(table),
            SQL("seeded") if "seeded" in columns else SQL("true"),
        )
        found[table] = stores.postgres.execute(query).fetchone()
    return dict(found)


def _manifest_in(output: str) -> SeedManifest | None:
    """The output may hold log lines too, and the JSON may be indented."""
    for start in re.finditer(r"^\{", output, re.MULTILINE):
        with suppress(ValueError, RecursionError):
            return SeedManifest.model_validate(
                json.JSONDecoder().raw_decode(output, start.start())[0]
            )
    return None
