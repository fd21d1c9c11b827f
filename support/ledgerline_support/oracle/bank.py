"""A scenario's own accounts and payments, all of them on record for the reconciliation."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Unpack

from ledgerline_contracts import Account, Booking, deadlines, operations, tx_payload
from ledgerline_contracts.fields import MAX_AMOUNT_MINOR
from ledgerline_contracts.operations import PAY, Operation
from ledgerline_support.client.answers import Answer
from ledgerline_support.client.api import Api, Pending, Request
from ledgerline_support.common.errors import CannotRun
from ledgerline_support.common.waiting import eventually
from ledgerline_support.traffic.background import Sample

from .journal import Attempt

# More than any scenario spends.
PLENTY = MAX_AMOUNT_MINOR // 1000
HOLDER = "Acceptance suite"


@dataclass(eq=False)
class Payment:
    """A payment on its way."""

    attempt: Attempt
    pending: Pending[Booking]

    def done(self) -> bool:
        return self.pending.done()

    def answer(self) -> Answer[Booking]:
        self.attempt.answer = self.pending.answer()
        return self.attempt.answer


class Bank:
    def __init__(self, api: Api) -> None:
        self.api = api
        self.accounts: list[Account] = []
        self.journal: list[Attempt] = []
        # An account that the scenario did not open, and is about.
        self.chosen: Account | None = None

    @property
    def account(self) -> Account:
        """The account that the scenario is about: the first that it opened, unless it says."""
        if not self.chosen and not self.accounts:
            raise CannotRun("This step needs an account, such as from `Given a funded account`.")
        return self.chosen or self.accounts[0]

    def open(self, currency: str = "EUR", balance: int = PLENTY) -> Account:
        return self.open_many(1, currency, balance)[0]

    def open_many(self, count: int, currency: str = "EUR", balance: int = PLENTY) -> list[Account]:
        """Accounts as they were when opened, each since given one deposit of `balance`."""
        body = {"holder_name": HOLDER, "currency": currency}
        opening = [self.api.send(operations.OPEN_ACCOUNT, body=body) for _ in range(count)]
        accounts = [pending.answer().data for pending in opening]
        self.accounts += accounts
        if balance:
            self.book_all([self.deposit(account, balance) for account in accounts])
        return accounts

    @staticmethod
    def payload(account: Account, **overrides: object) -> dict[str, Any]:
        """A purchase on `account`, in its own currency."""
        return tx_payload(**{"account_id": account.id, "currency": account.currency, **overrides})

    def deposit(self, account: Account, amount_minor: int) -> dict[str, Any]:
        return self.payload(account, kind="deposit", amount_minor=amount_minor, category_id=None)

    def send(
        self, payload: dict[str, Any], to: Operation[Booking] = PAY, **request: Unpack[Request]
    ) -> Payment:
        """Starts a payment. A `body` in `request` is sent in place of the payload's own JSON."""
        attempt = Attempt(payload, request.get("key"))
        self.journal.append(attempt)
        request.setdefault("body", payload)
        return Payment(attempt, self.api.send(to, **request))

    def pay(self, payload: dict[str, Any], **request: Unpack[Request]) -> Answer[Booking]:
        return self.send(payload, **request).answer()

    def book(self, payload: dict[str, Any], **request: Unpack[Request]) -> Booking:
        """A payment that must succeed."""
        return self.pay(payload, **request).data

    def book_all(self, payloads: list[dict[str, Any]], at_once: int = 8) -> list[Booking]:
        bookings: list[Booking] = []
        for start in range(0, len(payloads), at_once):
            sent = [self.send(payload) for payload in payloads[start : start + at_once]]
            bookings += [payment.answer().data for payment in sent]
        return bookings

    def purchases(self, account: Account, count: int) -> list[dict[str, Any]]:
        """Of amounts that no earlier payment had, so that no booking can pass for another's."""
        first = 30_000 + len(self.journal)
        return [self.payload(account, amount_minor=first + index) for index in range(count)]

    def enter(self, payload: dict[str, Any], key: str | None, answer: Answer[Booking]) -> None:
        """Enters a payment that was sent some other way in the journal."""
        self.journal.append(Attempt(payload, key, answer))

    def record(self, samples: Iterable[Sample]) -> None:
        """Enters the payments among background traffic in the journal."""
        for sample in samples:
            if sample.operation is PAY:
                payload, answer = sample.request["body"], None
                assert isinstance(payload, dict)
                if sample.exchange.status:
                    answer = sample.answer()
                self.journal.append(Attempt(payload, sample.request.get("key"), answer))

    def settle(self) -> None:
        """Repeats each keyed payment whose outcome is unknown until it is booked."""
        unknown = [attempt for attempt in self.journal if attempt.uncertain and attempt.key]
        for attempt in unknown:
            self.insist(attempt)

    def insist(self, attempt: Attempt) -> None:
        """Repeats a keyed payment until it gets a 201."""
        eventually(lambda: self.book(attempt.payload, key=attempt.key), deadlines.RECOVERY)
