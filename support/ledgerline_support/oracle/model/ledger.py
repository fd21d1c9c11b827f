"""The money rules, in integers and fractions."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any
from uuid import UUID

from ledgerline_contracts import ErrorCode

from .payloads import bad_fields
from .tables import Tables

RISK_LIMIT = 5_000_000
LARGEST_BALANCE = 2**53 - 1


def exchanged(amount: int, rate: Fraction) -> int:
    whole, rest = divmod(amount * rate.numerator, rate.denominator)
    beyond_half = 2 * rest - rate.denominator
    return whole + (beyond_half > 0 or (beyond_half == 0 and whole % 2 == 1))


def _folded(name: str) -> tuple[str, ...]:
    return tuple(name.casefold().split())


@dataclass(frozen=True)
class Refused:
    code: ErrorCode
    rule: str
    fields: tuple[str, ...] = ()


@dataclass(frozen=True)
class Booked:
    # The fields of the booking that the rules decide: all but `id` and `created_at`.
    entry: dict[str, Any]
    rule: str
    repeated: bool = False


@dataclass
class Book:
    """One account."""

    currency: str
    entries: list[dict[str, Any]] = field(default_factory=list)
    by_key: dict[str, dict[str, Any]] = field(default_factory=dict)
    balance: int = 0


class Ledger:
    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self._watched = {_folded(name) for name in tables.watchlist}
        self.books: dict[UUID, Book] = {}

    def pay(self, payload: Mapping[str, Any], key: str | None) -> Booked | Refused:
        """The refusals stand here in the order of their rank."""
        if bad := bad_fields(payload):
            return Refused("invalid_request", "validation comes first", tuple(bad))
        if _folded(payload["merchant_name"]) in self._watched:
            return Refused("sanctions_match", "a listed name matches in any case and spacing")
        if payload["kind"] != "deposit" and payload["amount_minor"] > RISK_LIMIT:
            return Refused("risk_declined", f"spending above {RISK_LIMIT:,}, before conversion")
        id = UUID(payload["account_id"])
        terms: dict[str, Any] = {"category_id": None, **payload, "account_id": id}
        if not (book := self.books.get(id)):
            return Refused("not_found", "no such account")
        if terms["category_id"] not in (None, *self._tables.categories):
            return Refused("not_found", "no such category")
        if key is not None and (first := book.by_key.get(key)):
            if terms.items() <= first.items():
                return Booked(first, "a repeat gets the first answer", repeated=True)
            return Refused("idempotency_key_reused", "the key has booked another payload")
        return self._book(book, terms, key)

    def _book(self, book: Book, terms: dict[str, Any], key: str | None) -> Booked | Refused:
        rate = self._tables.rate(terms["currency"], book.currency)
        worth = exchanged(terms["amount_minor"], rate)
        change = worth if terms["kind"] == "deposit" else -worth
        rule = f"{change:+} on a balance of {book.balance}"
        if terms["currency"] != book.currency:
            rule += f", at the rate {rate}, rounded half to even"
        if book.balance + change < 0:
            return Refused("insufficient_funds", rule)
        if book.balance + change > LARGEST_BALANCE:
            return Refused("balance_limit", rule)
        book.balance += change
        entry = terms | {
            "category_name": self._tables.categories.get(terms["category_id"]),
            "seq": len(book.entries) + 1,
            "booked_minor": change,
            "balance_minor": book.balance,
        }
        book.entries.append(entry)
        if key is not None:
            book.by_key[key] = entry
        return Booked(entry, rule)
