"""Brings about in the stores what would take too long, or happen too seldom, through the API."""

from collections.abc import Iterator
from contextlib import ExitStack, suppress

import psycopg
from psycopg.sql import SQL, Identifier

from ledgerline_contracts import Account, sql
from ledgerline_support.stack.connections import Connections


def plant_balance(stores: Connections, cleanup: ExitStack, account: Account, balance: int) -> None:
    add = "UPDATE accounts SET balance_minor = balance_minor + %s WHERE id = %s RETURNING id"
    stores.rows(add, [balance, account.id])
    cleanup.callback(stores.rows, add, [-balance, account.id])


def scramble_booking_times(stores: Connections, account: Account) -> None:
    """Equal in threes, and earlier for higher seqs."""
    stores.postgres.execute(
        "UPDATE transactions SET created_at = now() - seq / 3 * interval '1 second'"
        " WHERE account_id = %s",
        [account.id],
    )


def crowd_opening_times(stores: Connections, accounts: list[Account]) -> None:
    """Half get one time, and half follow a microsecond apart, all within one millisecond."""
    stores.postgres.execute(
        "UPDATE accounts SET created_at = date_trunc('second', now()) + interval '1 microsecond'"
        " * (100 + greatest(array_position(%(ids)s, id) - cardinality(%(ids)s) / 2, 0))"
        " WHERE id = ANY(%(ids)s)",
        {"ids": [account.id for account in accounts]},
    )


def let_time_pass(stores: Connections, cleanup: ExitStack, account: Account, days: int) -> None:
    """Dates back every row that names the account, and ends the life of such Redis keys."""
    pattern = "*".join(str(account.id).split("-"))
    for key in stores.redis.scan_iter(f"*{pattern}*", count=1_000):
        if stores.redis.pttl(key) > 0:
            stores.redis.delete(key)
    shift = (
        "UPDATE transactions SET created_at = created_at + make_interval(days => %s)"
        " WHERE account_id = %s RETURNING id"
    )
    aged = stores.column(shift, [-days, account.id])
    cleanup.callback(stores.rows, shift.replace("account_id = %s", "id = ANY(%s)"), [days, aged])
    for table, column in _own_time_columns(stores):
        update = SQL(
            "UPDATE {0} AS t SET {1} = {1} - make_interval(days => %s)"
            " WHERE strpos(t::text, %s) > 0"
        )
        # A service may guard its own tables against changes.
        with suppress(psycopg.errors.ProgrammingError, psycopg.errors.IntegrityError):
            stores.postgres.execute(update.format(table, column), [days, str(account.id)])


def _own_time_columns(stores: Connections) -> Iterator[tuple[Identifier, Identifier]]:
    for it in stores.rows(
        "SELECT schemaname, relname, attname FROM pg_stat_user_tables"
        " JOIN pg_attribute ON attrelid = relid"
        " WHERE atttypid IN ('timestamp'::regtype, 'timestamptz'::regtype) AND relname <> ALL(%s)",
        [list(sql.TABLE_NAMES)],
    ):
        yield Identifier(it["schemaname"], it["relname"]), Identifier(it["attname"])
