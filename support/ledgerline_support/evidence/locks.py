"""Holds locks in Postgres, and sees who waits for them."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from typing import LiteralString, NamedTuple

from psycopg.errors import InsufficientPrivilege
from psycopg.sql import SQL, Composed, Identifier, Literal

from ledgerline_contracts import Account, sql
from ledgerline_support.common.errors import Skipped
from ledgerline_support.common.waiting import wait_until
from ledgerline_support.stack.connections import Connections, connect
from ledgerline_support.stack.stack import Stack

# Under the 1 s that the contract promises, and so well under what a booking waits for a lock.
LONGEST_HOLD = 0.9

# A name, with or without its schema.
Table = tuple[str, ...]


class Waiter(NamedTuple):
    backend: int
    application_name: str
    # Whether its transaction has locked a row or written anything yet.
    under_way: bool
    # Whether its transaction has been at another table to write.
    has_written: bool


class HeldLocks:
    def __init__(self, watcher: Connections, holder: int) -> None:
        # Another connection watches: the holder's transaction would see a cached picture.
        self._watcher = watcher
        self._holder = holder
        self._release_at = time.monotonic() + LONGEST_HOLD

    def waiters(self) -> list[int]:
        """The backends that wait for our locks."""
        return self.blocked_by([self._holder])

    def blocked_by(self, backends: list[int]) -> list[int]:
        return self._watcher.column(
            "SELECT pid FROM pg_stat_activity"
            " WHERE datname = current_database() AND pg_blocking_pids(pid) && %s::int[]",
            [backends],
        )

    def queue(self) -> list[Waiter]:
        """Those who wait for our locks, or in line behind one who does."""
        first = self.waiters()
        found = self._watcher.rows(
            "SELECT pid, application_name, backend_xid IS NOT NULL AS under_way, EXISTS ("
            "  SELECT FROM pg_locks WHERE pid = a.pid AND granted AND mode = 'RowExclusiveLock'"
            ") FROM pg_stat_activity a WHERE backend_type = 'client backend'"
            " AND (pid = ANY(%(first)s) OR pg_blocking_pids(pid) && %(first)s::int[])",
            {"first": first},
        )
        return [Waiter(*row.values()) for row in found]

    def cut_off(self, waiters: list[Waiter]) -> None:
        """Ends their connections. Even a dead client's statement would run, given the lock."""
        backends = [waiter.backend for waiter in waiters]
        self._watcher.rows("SELECT pg_terminate_backend(unnest(%s::int[]))", [backends])
        alive: LiteralString = "SELECT FROM pg_stat_activity WHERE pid = ANY(%s)"
        wait_until(lambda: not self._watcher.rows(alive, [backends]), LONGEST_HOLD)

    def hold_unnoticed_until(self, condition: Callable[[], object], seconds: float) -> bool:
        """Holds until `condition`, or a first waiter, from whom the longest hold then counts."""
        met = wait_until(lambda: self.waiters() or condition(), seconds, longest_pause=0.02)
        self._release_at = time.monotonic() + LONGEST_HOLD
        return bool(met)

    def hold_until(self, condition: Callable[[], object], at_most: float = LONGEST_HOLD) -> bool:
        left = self._release_at - time.monotonic()
        return bool(wait_until(condition, min(left, at_most), longest_pause=0.01))


Held = AbstractContextManager[HeldLocks]


@contextmanager
def _holding(stack: Stack, statement: Composed) -> Iterator[HeldLocks]:
    with closing(connect(stack.addresses.postgres_dsn)) as holder, holder.transaction():
        holder.execute(statement)
        yield HeldLocks(stack.stores, holder.info.backend_pid)


def locked_accounts(stack: Stack, accounts: Iterable[Account]) -> Held:
    ids = Literal([account.id for account in accounts])
    return _holding(stack, SQL("SELECT FROM accounts WHERE id = ANY({}) FOR UPDATE").format(ids))


def own_tables(stores: Connections) -> list[Table]:
    """The tables that the services have made for themselves."""
    found = stores.rows(
        "SELECT schemaname, tablename FROM pg_tables WHERE tablename <> ALL(%s)"
        " AND schemaname !~ '^pg_|^information_schema$' ORDER BY 1, 2",
        [list(sql.TABLE_NAMES)],
    )
    return [tuple(table.values()) for table in found]


def locked_tables(stack: Stack, tables: Iterable[Table]) -> Held:
    """Holds up writes to these tables. Reads and row locks go on."""
    names = SQL(", ").join(Identifier(*table) for table in tables)
    return _holding(stack, SQL("LOCK {} IN SHARE MODE").format(names))


@contextmanager
def commit_gate(stack: Stack, account: Account) -> Iterator[Callable[[], Held]]:
    """Gives a lock that holds up the account's bookings at their commit, after all their writes."""
    name, lock = Identifier(f"suite_{account.id.hex}"), account.id.int % 2**62
    gate = SQL(
        "CREATE FUNCTION pg_temp.{name}() RETURNS trigger LANGUAGE plpgsql AS"
        " $$ BEGIN PERFORM pg_advisory_xact_lock_shared({lock}); RETURN NULL; END $$;"
        " CREATE CONSTRAINT TRIGGER {name} AFTER INSERT ON transactions INITIALLY DEFERRED"
        " FOR EACH ROW WHEN (NEW.account_id = {account}) EXECUTE FUNCTION pg_temp.{name}()"
    )
    # Postgres drops a temporary function, and so the trigger, even if the suite is killed.
    with closing(connect(stack.addresses.postgres_dsn)) as owner:
        try:
            owner.execute(gate.format(name=name, lock=lock, account=account.id))
        except InsufficientPrivilege:
            raise Skipped("This needs POSTGRES_DSN's user to own the table transactions.") from None
        try:
            yield lambda: _holding(stack, SQL("SELECT pg_advisory_xact_lock({})").format(lock))
        finally:
            owner.execute("DISCARD TEMP")
