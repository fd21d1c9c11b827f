"""Payments in bulk, and calls that the features name in their tables."""

from collections.abc import Callable
from functools import cached_property
from itertools import cycle, islice
from typing import Any

from ledgerline_contracts import Account, Booking, deadlines, operations
from ledgerline_contracts.money import RISK_LIMIT_MINOR
from ledgerline_contracts.operations import PAY, Operation
from ledgerline_support.client.api import Pending, Request, new_key
from ledgerline_support.common.errors import unknown
from ledgerline_support.common.waiting import eventually
from ledgerline_support.evidence.reference_data import listed_names
from ledgerline_support.oracle.bank import Bank, Payment
from ledgerline_support.oracle.books import Books
from ledgerline_support.stack.connections import Connections

Sent = Payment | Pending[Any]
READS: dict[str, Operation[Any]] = {
    "accounts": operations.GET_ACCOUNT,
    "history": operations.HISTORY,
    "rates": operations.RATES,
    "insights": operations.INSIGHTS,
    "notifications": operations.NOTIFICATIONS,
}
# So few that each may wait its 250 ms for Redis under the lock, and the last still get its turn.
_AT_ONCE_PER_ACCOUNT = 4


def send_burst(bank: Bank, count: int, to: Operation[Booking] = PAY) -> list[Payment]:
    """Over all of the scenario's accounts, every other one with a key."""
    burst = []
    for number, account in enumerate(islice(cycle(bank.accounts), count)):
        [payload] = bank.purchases(account, 1)
        burst.append(bank.send(payload, to, key=new_key() if number % 2 else None))
    return burst


def book_many(bank: Bank, count: int, to: Operation[Booking] = PAY) -> list[Booking]:
    bookings: list[Booking] = []
    while left := count - len(bookings):
        burst = send_burst(bank, min(left, _AT_ONCE_PER_ACCOUNT * len(bank.accounts)), to)
        bookings += [payment.answer().data for payment in burst]
    return bookings


def book_while_recovering(bank: Bank, to: Operation[Booking] = PAY, **fields: object) -> Booking:
    """One payment, repeated with its key for as long as a stack may take to recover."""
    payload, key = bank.purchases(bank.account, 1)[0] | fields, new_key()
    eventually(lambda: bank.send(payload, to, key=key).answer().data, deadlines.RECOVERY)
    booking = bank.journal[-1].booking
    assert booking
    return booking


def is_committed(stores: Connections, payload: dict[str, Any]) -> bool:
    """For one of `Bank.purchases`, whose amount tells it from all others."""
    return bool(
        stores.value(
            "SELECT true FROM transactions"
            " WHERE account_id = %(account_id)s AND amount_minor = %(amount_minor)s",
            payload,
        )
    )


class NamedCalls:
    def __init__(self, books: Books) -> None:
        self._books = books
        self._bank = books.bank

    def send(self, name: str, account: Account, mark: str) -> Sent:
        """`mark` is the request id and, where that is free, the merchant's name."""
        if name in READS:
            return self._bank.api.send(READS[name], id=account.id, request_id=mark)
        request = Request(request_id=mark)
        payload = self._bank.purchases(account, 1)[0] | {"merchant_name": mark}
        changes: dict[str, Callable[[], dict[str, Any]]] = {
            "a payment with no key": dict,
            "a payment with a key": lambda: {"key": mark},
            "a foreign payment": lambda: {"currency": "USD"},
            "a payment to a listed merchant": lambda: {"merchant_name": self._listed},
            "a payment over the risk limit": lambda: {"amount_minor": RISK_LIMIT_MINOR + 1},
        }
        if name not in changes:
            raise unknown("call", name, [*changes, *READS])
        payload |= changes[name]()
        request["key"] = payload.pop("key", None)
        return self._bank.send(payload, **request)

    @cached_property
    def _listed(self) -> str:
        return listed_names(self._books.stores)[1]
