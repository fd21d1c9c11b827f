"""The seed: fills an empty database from SEED and prints the manifest."""

import asyncio
import hashlib
import os
import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from itertools import islice
from typing import NoReturn, TypeAlias

import asyncpg

from ledgerline_contracts import WATCHLISTS, SeedManifest, sql
from ledgerline_contracts.seed import MIN_TRANSACTIONS, Counts, Totals

from ..common import settings
from .rows import PROBE_TRANSACTIONS, Row, Rows

Connection: TypeAlias = "asyncpg.Connection[asyncpg.Record]"

_NULL = "None"
# Of transactions. The most take some 10 GB of disk.
_SIZES = range(PROBE_TRANSACTIONS, 50_000_001)


def main() -> None:
    size = _size()
    try:
        manifest = asyncio.run(_seed(size))
    except (OSError, ValueError, asyncpg.PostgresError, asyncpg.InterfaceError) as error:
        cause = str(error).partition("\n")[0] or "it does not answer"
        _refuse(f"Cannot seed the database: {cause}")
    if manifest.seed != settings.SEED:
        _refuse(f"The database is already seeded, with SEED={manifest.seed}. Nothing changed.")
    print(manifest.model_dump_json())


def _refuse(reason: str) -> NoReturn:
    print(reason, file=sys.stderr)
    sys.exit(2)


def _size() -> int:
    text = os.environ.get("SEED_TRANSACTIONS", str(MIN_TRANSACTIONS))
    with suppress(ValueError):
        if int(text) in _SIZES:
            return int(text)
    _refuse(
        f"SEED_TRANSACTIONS must be a whole number from {_SIZES[0]} to {_SIZES[-1]}, "
        f"without commas, not {text!r}."
    )


async def _seed(size: int) -> SeedManifest:
    # libpq reads this variable by itself, and asyncpg does not.
    options = {"options": os.environ["PGOPTIONS"]} if "PGOPTIONS" in os.environ else {}
    connection = await asyncpg.connect(settings.POSTGRES_DSN, timeout=5, server_settings=options)
    try:
        # One transaction: a seed that is interrupted leaves the database empty.
        async with connection.transaction():
            if await connection.fetchval("SELECT to_regclass('seed_manifest')"):
                return await _stored_manifest(connection)
            if await connection.fetchval("SELECT true FROM pg_stat_user_tables"):
                _refuse("The database is not empty. Nothing changed.")
            return await _fill(connection, size)
    finally:
        await connection.close()


async def _stored_manifest(connection: Connection) -> SeedManifest:
    with suppress(asyncpg.UndefinedColumnError, ValueError):
        [[stored]] = await connection.fetch("SELECT manifest::text FROM seed_manifest LIMIT 2")
        return SeedManifest.model_validate_json(stored)
    _refuse("The database has a table seed_manifest that is not Ledgerline's. Nothing changed.")


async def _fill(connection: Connection, size: int) -> SeedManifest:
    rows = Rows(settings.SEED, size)
    digest = hashlib.sha256()

    async def text_of(table: Iterator[Row]) -> AsyncIterator[bytes]:
        # No seeded value holds a tab, a newline or a backslash, so COPY needs no escapes.
        while batch := list(islice(table, 2_000)):
            line = "\t".join(["%s"] * len(batch[0])) + "\n"
            text = "".join([line % row for row in batch]).encode()
            digest.update(text)
            yield text

    async def copy(name: str, table: Iterator[Row]) -> int:
        status = await connection.copy_to_table(
            name, source=text_of(table), null=_NULL, freeze=True
        )
        return int(status.removeprefix("COPY "))

    await connection.execute(sql.TABLES)
    await copy("fx_rates", rows.fx_rates())
    counts = Counts(
        categories=await copy("categories", rows.categories()),
        watchlists=len(WATCHLISTS),
        watchlist_names=await copy("watchlist", rows.watchlist()),
        transactions=await copy("transactions", rows.transactions()),
        accounts=await copy("accounts", rows.accounts()),
    )
    await connection.execute(sql.INDEXES)
    await connection.execute("ANALYZE " + ", ".join(sql.TABLE_NAMES))
    manifest = SeedManifest(
        seed=settings.SEED,
        counts=counts,
        totals=Totals(**{f"{kind}_minor": total for kind, total in rows.totals.items()}),
        sample_account_ids=rows.sample_account_ids,
        sample_transaction_ids=rows.sample_transaction_ids,
        probe_account_id=rows.probe_account_id,
        digest=digest.hexdigest(),
    )
    await connection.execute("INSERT INTO seed_manifest VALUES ($1)", manifest.model_dump_json())
    return manifest
