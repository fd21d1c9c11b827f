"""Reads a paged list to its end, and holds it against the database."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ledgerline_contracts import Account, Notification, operations
from ledgerline_contracts.operations import Operation
from ledgerline_support.common.errors import require
from ledgerline_support.oracle.books import Books
from ledgerline_support.oracle.consumer_check import await_drained, await_published
from ledgerline_support.oracle.rows import booked_rows, require_same_list, runs, seeded_count

# After so many pages, nothing more arrives between them.
_BUSY_PAGES = 12


def await_consumers(books: Books) -> None:
    await_published(books, [it.booking for it in books.bank.journal if it.booking])
    await_drained(books.stores)


@dataclass
class Listing:
    operation: Operation[Any]
    limit: int
    # What Postgres had before the first page was read.
    at_start: list[Any]
    seeded: int
    told: list[Any]

    @classmethod
    def read(cls, books: Books, operation: Operation[Any], limit: int, busy: bool) -> "Listing":
        """If `busy`, another row arrives after each page."""
        arrive: Callable[[Books, list[Any]], None]
        if operation is operations.LIST_ACCOUNTS:
            rows = books.stores.rows("SELECT id, holder_name, currency FROM accounts")
            listing, subject, arrive = cls(operation, limit, rows, 0, []), None, _change_accounts
        else:
            subject, arrive = books.bank.account.id, _book
            bookings = booked_rows(books.stores, [subject])[subject]
            listing = cls(operation, limit, bookings, seeded_count(books.stores, subject), [])
        for number, page in enumerate(books.api.pages(operation, subject, limit)):
            listing.told += page
            if len(listing.told) > 2 * len(listing.at_start) + 100:
                break
            if busy and page and number < _BUSY_PAGES:
                arrive(books, page)
                if operation is operations.NOTIFICATIONS:
                    await_consumers(books)
        return listing

    @property
    def _where(self) -> str:
        return f"GET {self.operation.path}, in pages of {self.limit},"

    def require_bookings(self, seeded_too: bool) -> None:
        rows = self.at_start[0 if seeded_too else self.seeded :][::-1]
        look = "whether the list is ordered and paged by seq alone, as a number"
        if self.operation is operations.HISTORY:
            require_same_list(self.told, rows, self._where, look)
            return
        told: list[Notification] = self.told
        require(
            [(it.transaction_id, it.account_id, it.seq) for it in told]
            == [(it.id, it.account_id, it.seq) for it in rows],
            f"{self._where} has the bookings' ids, with the seqs {runs([it.seq for it in rows])}",
            f"the seqs {runs([it.seq for it in told])}",
            look,
        )

    def require_accounts(self) -> None:
        told = Counter((it.id, it.holder_name, it.currency) for it in self.told)
        missing = {tuple(row.values()) for row in self.at_start} - told.keys()
        repeated = sum(count > 1 for count in told.values())
        require(
            not missing and not repeated,
            f"{self._where} has each of {len(self.at_start)} accounts once, as it is stored",
            f"{len(missing)} skipped or changed, and {repeated} repeated",
            "whether ledger's cursor is a whole, unique sort key, not an offset or a time",
        )


def _book(books: Books, _: object) -> None:
    books.bank.book(books.bank.payload(books.bank.account))


def _change_accounts(books: Books, page: list[Account]) -> None:
    books.bank.open_many(3, balance=0)
    # As a booking would, this moves a listed row to another place in its table.
    books.stores.postgres.execute(
        "UPDATE accounts SET last_seq = last_seq WHERE id = %s", [page[0].id]
    )
