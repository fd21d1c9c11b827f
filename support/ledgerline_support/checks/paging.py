"""Reads a paged list to its end, and holds it against the database."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from uuid import UUID

from ledgerline_contracts import Booking, operations

from ..books.rows import booked_rows, require_same_list
from ..errors import require
from ..world import World

_MOST_ACCOUNTS_OPENED = 30


@dataclass
class HistoryRead:
    at_start: list[Booking]
    told: list[Booking]

    @classmethod
    def take(cls, world: World, limit: int, between: Callable[[], object]) -> "HistoryRead":
        account_id = world.account.id
        read = cls(booked_rows(world.stores, [account_id])[account_id], [])
        for page in world.api.pages(operations.HISTORY, account_id, limit):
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
    def take(cls, world: World) -> "AccountListing":
        listing = cls(set(world.stores.column("SELECT id FROM accounts")), Counter())
        for page in world.api.pages(operations.LIST_ACCOUNTS):
            listing.told.update(account.id for account in page)
            if len(world.bank.accounts) < _MOST_ACCOUNTS_OPENED:
                world.bank.open_many(3, balance=0)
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
