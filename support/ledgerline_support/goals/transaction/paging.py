"""Reads a paged list to its end, and holds it against the database."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from uuid import UUID

from ledgerline_contracts import Booking, operations
from ledgerline_support.common.errors import require
from ledgerline_support.oracle.books import Books
from ledgerline_support.oracle.rows import booked_rows, require_same_list

_MOST_ACCOUNTS_OPENED = 30


@dataclass
class HistoryRead:
    at_start: list[Booking]
    told: list[Booking]

    @classmethod
    def take(cls, books: Books, limit: int, between: Callable[[], object]) -> "HistoryRead":
        account_id = books.bank.account.id
        read = cls(booked_rows(books.stores, [account_id])[account_id], [])
        for page in books.api.pages(operations.HISTORY, account_id, limit):
            read.told += page
            if len(read.told) > 2 * len(read.at_start):
                break
            between()
        return read

    def require_complete(self) -> None:
        look = "whether ledger orders and pages by seq alone, not by offset or by time"
        require_same_list(self.told, self.at_start[::-1], "the history, page after page,", look)


@dataclass
class AccountListing:
    at_start: set[UUID]
    told: Counter[UUID]

    @classmethod
    def take(cls, books: Books) -> "AccountListing":
        listing = cls(set(books.stores.column("SELECT id FROM accounts")), Counter())
        for page in books.api.pages(operations.LIST_ACCOUNTS):
            listing.told.update(account.id for account in page)
            if len(books.bank.accounts) < _MOST_ACCOUNTS_OPENED:
                books.bank.open_many(3, balance=0)
        return listing

    def require_complete(self) -> None:
        missing = self.at_start - self.told.keys()
        repeated = sum(count > 1 for count in self.told.values())
        require(
            not missing and not repeated,
            f"GET /api/accounts lists each of {len(self.at_start)} accounts once",
            f"{len(missing)} skipped and {repeated} repeated",
            "whether ledger's cursor is a unique sort key, not an offset or a time",
        )
