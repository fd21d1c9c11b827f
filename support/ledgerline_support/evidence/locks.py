"""Holds locks in Postgres, and sees who waits for them."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager

from psycopg.sql import SQL, Composed, Identifier, Literal

from ledgerline_contracts import Account, sql
from ledgerline_support.common.waiting import wait_until
from ledgerline_support.stack.connections import Connections, connect
from ledgerline_support.stack.stack import Stack

# Under the 1 s that the contract promises, and so well under what a booking waits for a lock.
LONGEST_HOLD = 0.9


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

    def hold_until(self, condition: Callable[[], object], at_most: float = LONGEST_HOLD) -> bool:
        left = self._release_at - time.monotonic()
        return bool(wait_until(condition, min(left, at_most), longest_pause=0.01))


@contextmanager
def _holding(stack: Stack, statement: Composed) -> Iterator[HeldLocks]:
    with closing(connect(stack.addresses.postgres_dsn)) as holder, holder.transaction():
        holder.execute(statement)
        yield HeldLocks(stack.stores, holder.info.backend_pid)


def locked_accounts(stack: Stack, accounts: Iterable[Account]) -> AbstractContextManager[HeldLocks]:
    ids = Literal([account.id for account in accounts])
    return _holding(stack, SQL("SELECT FROM accounts WHERE id = ANY({}) FOR UPDATE").format(ids))


def locked_service_tables(stack: Stack) -> AbstractContextManager[HeldLocks]:
    """Holds up writes to every table that the services have made for themselves."""
    tables = stack.stores.rows(
        "SELECT schemaname, relname FROM pg_stat_user_tables WHERE relname <> ALL(%s)",
        [list(sql.TABLE_NAMES)],
    )
    names = [Identifier("fx_rates"), *(Identifier(*table.values()) for table in tables)]
    return _holding(stack, SQL("LOCK {} IN SHARE MODE").format(SQL(", ").join(names)))
