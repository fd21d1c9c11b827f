"""The one reconciliation of API answers, Postgres, the stream, insights and notifications."""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from ledgerline_contracts import Booking, deadlines, operations
from ledgerline_support.common.errors import Failure
from ledgerline_support.evidence import reference_data
from ledgerline_support.evidence.backlog import longest_backlog

from . import consumer_check, ledger_check
from .books import Books
from .rows import booked_rows, require_same_list
from .serial_order import require_serial_order

Rows = dict[UUID, list[Booking]]


def reconcile(books: Books, seconds: float = deadlines.CONSUMERS_CURRENT) -> int:
    """Checks every account and payment of the scenario. Returns the number of bookings."""
    # A payment with no key and no answer may land while we look.
    may_land = any(attempt.uncertain and not attempt.key for attempt in books.bank.journal)
    recovering = seconds > deadlines.CONSUMERS_CURRENT
    books.bank.settle()
    rows: Rows | None = None if may_land or recovering else _check_ledger(books)

    def check() -> None:
        nonlocal rows
        if rows is None or (may_land and _booking_count(books) != len(_by_id(rows))):
            with _beyond_waiting():
                rows = _check_ledger(books)
        consumer_check.require_published(books, _by_id(rows))
        with _beyond_waiting():
            consumer_check.require_nothing_else_published(books, _by_id(rows))
        # Drained groups are the fence: after it, no event can still be applied.
        consumer_check.require_drained(books.stores)
        with _beyond_waiting():
            for account_id, bookings in rows.items():
                consumer_check.require_insights(books.api, account_id, bookings)
                consumer_check.require_notifications(books.api, account_id, bookings)

    consumer_check.await_events(
        books, check, consumer_check.with_time_for(_events_to_come(books), seconds)
    )
    return len(_by_id(rows or {}))


@contextmanager
def _beyond_waiting() -> Iterator[None]:
    """A slow host can make a call time out, but it cannot make a figure wrong."""
    try:
        yield
    except Failure as failure:
        failure.lasting = not failure.timed_out
        raise


def _booking_count(books: Books) -> int:
    ids = [account.id for account in books.bank.accounts]
    count: int = books.stores.value(
        "SELECT count(*) FROM transactions WHERE account_id = ANY(%s)", [ids]
    )
    return count


def _events_to_come(books: Books) -> int:
    unpublished = _booking_count(books) - len(books.stream.events())
    return max(unpublished, 0) + longest_backlog(books.stores)


def _by_id(rows: Rows) -> dict[UUID, Booking]:
    return {row.id: row for bookings in rows.values() for row in bookings}


def _check_ledger(books: Books) -> Rows:
    ids = [account.id for account in books.bank.accounts]
    rows = booked_rows(books.stores, ids)
    ledger_check.require_answers_match(books.bank.journal, _by_id(rows))
    rates = reference_data.rates(books.stores)
    stored = books.stores.rows("SELECT id, balance_minor FROM accounts WHERE id = ANY(%s)", [ids])
    balances = {row["id"]: row["balance_minor"] for row in stored}
    for account_id, bookings in rows.items():
        account = books.api.get(operations.GET_ACCOUNT, id=account_id)
        ledger_check.require_money_rules(account, bookings, rates)
        if balances.get(account_id) != account.balance_minor:
            expected = f"accounts.balance_minor of {account_id} is {account.balance_minor}"
            raise Failure(expected, str(balances.get(account_id)), "what ledger stores")
        history = books.api.everything(operations.HISTORY, account_id)
        require_same_list(history, bookings[::-1], "the history", "ledger's history query")
    require_serial_order(books.bank.accounts, books.bank.journal, rows, rates)
    return rows
