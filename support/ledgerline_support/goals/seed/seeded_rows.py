"""Holds the seeded database against the contract and the manifest."""

import re
from typing import LiteralString

from ledgerline_contracts import sql
from ledgerline_contracts.seed import Counts, Totals
from ledgerline_support.common.errors import require
from ledgerline_support.common.text import shorten
from ledgerline_support.stack.connections import Connections

_SEED = "the seed command"


def contract_columns() -> dict[str, dict[str, str]]:
    """Each table's columns and their types, read from the contract's own SQL."""
    return {
        table: dict(re.findall(r"^    ([a-z_]+) +([a-z]+)", body, re.MULTILINE))
        for table, body in re.findall(r"CREATE TABLE (\w+) \((.*?)\n\);", sql.TABLES, re.DOTALL)
    }


def require_postgres(stores: Connections, oldest: int) -> None:
    version = stores.postgres.info.server_version // 10_000
    require(version >= oldest, f"Postgres {oldest} or later", version)
    stores.value("SELECT count(*) FROM pg_stat_statements")
    for table, columns in contract_columns().items():
        for column, kind in columns.items():
            found = stores.value(
                "SELECT atttypid = %s::regtype FROM pg_attribute"
                " WHERE attrelid = to_regclass(%s) AND attname = %s",
                [kind, table, column],
            )
            seen = "no such column" if found is None else "another type"
            require(found, f"{table}.{column} is a {kind}", seen, "`ledgerline export sql`")


def require_redis(stores: Connections, oldest: int) -> None:
    info = stores.redis.info()
    version = str(info["redis_version"])
    require(int(version.partition(".")[0]) >= oldest, f"Redis {oldest} or later", version)
    require(info["aof_enabled"], "Redis has its append-only file on", "appendonly no")


def require_one_history_index(stores: Connections) -> None:
    found = stores.column(
        "SELECT indexrelid::regclass::text FROM pg_index"
        " JOIN pg_attribute ON attrelid = indrelid AND attnum = indkey[0]"
        " WHERE indrelid = 'transactions'::regclass AND attname IN ('account_id', 'seq')"
    )
    expected = (
        "of the indexes on transactions, transactions_history alone starts with account_id or seq"
    )
    require(found == ["transactions_history"], expected, found, "`ledgerline export sql`")


def counts(stores: Connections) -> Counts:
    [row] = stores.rows("""
        SELECT (SELECT count(*) FROM accounts WHERE seeded) AS accounts,
               (SELECT count(*) FROM transactions WHERE seeded) AS transactions,
               (SELECT count(*) FROM categories) AS categories,
               count(DISTINCT list_id) AS watchlists, count(*) AS watchlist_names
        FROM watchlist""")
    return Counts(**row)


def totals(stores: Connections) -> Totals:
    rows = stores.rows(
        "SELECT kind, sum(abs(booked_minor)) AS total FROM transactions WHERE seeded GROUP BY kind"
    )
    found = {f"{row['kind']}_minor": int(row["total"]) for row in rows}
    return Totals(**dict.fromkeys(Totals.model_fields, 0) | found)


def busiest_tenth_share(stores: Connections) -> float:
    sizes = stores.column(
        "SELECT count(*) FROM transactions WHERE seeded GROUP BY account_id ORDER BY 1 DESC"
    )
    accounts = stores.value("SELECT count(*) FROM accounts WHERE seeded")
    return float(sum(sizes[: accounts // 10]) / max(sum(sizes), 1))


def require_valid_bookings(stores: Connections) -> None:
    _require_none(
        stores,
        "every seeded transaction is a valid booking on a seeded account, with booked_minor its "
        "amount at the table's rate, rounded half to even and signed by kind",
        r"""
        SELECT t.* FROM transactions t
        LEFT JOIN accounts a ON a.id = t.account_id
        LEFT JOIN categories c ON c.id = t.category_id
        LEFT JOIN fx_rates r ON (r.base, r.quote) = (t.currency, a.currency),
        LATERAL (SELECT abs(abs(booked_minor) - amount_minor * coalesce(r.rate, 1))) AS _(error)
        WHERE t.seeded AND (
            a.seeded AND kind IN ('deposit', 'withdrawal', 'purchase')
            AND amount_minor BETWEEN 1 AND 1e12 AND (t.currency = a.currency OR r.rate > 0)
            AND length(merchant_name) BETWEEN 1 AND 200 AND merchant_name !~ '[\x01-\x1f\x7f]'
            AND (t.category_id IS NULL OR c.id IS NOT NULL)
            AND (booked_minor > 0) = (kind = 'deposit')
            AND (error < 0.5 OR error = 0.5 AND mod(booked_minor, 2) = 0)
        ) IS NOT TRUE""",
    )


def require_running_balances(stores: Connections) -> None:
    _require_none(
        stores,
        "a seeded account's bookings have the seqs 1, 2, 3, … and each holds the running balance, "
        "which is never below 0",
        """
        SELECT * FROM (
            SELECT account_id, seq, balance_minor, row_number() OVER so_far AS expected_seq,
                   sum(booked_minor) OVER so_far AS expected_balance
            FROM transactions WHERE seeded
            WINDOW so_far AS (PARTITION BY account_id ORDER BY seq ROWS UNBOUNDED PRECEDING)
        ) AS t WHERE seq <> expected_seq OR balance_minor <> expected_balance OR balance_minor < 0
        """,
    )
    _require_none(
        stores,
        "a seeded account's balance_minor is the sum of its bookings, and last_seq their number",
        """
        SELECT id, balance_minor, last_seq, total, bookings FROM accounts LEFT JOIN (
            SELECT account_id AS id, sum(booked_minor) AS total, count(*) AS bookings
            FROM transactions GROUP BY 1
        ) AS t USING (id)
        WHERE seeded AND (balance_minor, last_seq) <> (coalesce(total, 0), coalesce(bookings, 0))
        """,
    )


def _require_none(stores: Connections, expected: str, offenders: LiteralString) -> None:
    # Planned apart from the LIMIT, which makes Postgres bet on an early hit and read at random.
    first = f"WITH offenders AS MATERIALIZED ({offenders}) SELECT * FROM offenders LIMIT 1"
    with stores.postgres.transaction():
        # In an index's order, a table that outgrows the buffers is read from disk over and over.
        stores.postgres.execute("SET LOCAL enable_indexscan = off")
        rows = stores.rows(first)
    for row in rows:
        seen = ", ".join(f"{key}={shorten(str(value), 60)}" for key, value in row.items())
        require(False, expected, seen, _SEED)
