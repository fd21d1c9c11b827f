"""What one answer says about its account at some moment while the call was under way."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple, Self

from ledgerline_contracts import Account, Booking, ErrorCode
from ledgerline_contracts.fields import MAX_BALANCE_MINOR
from ledgerline_support.client.answers import Answer
from ledgerline_support.client.http import Exchange
from ledgerline_support.common.errors import Failure

from .journal import Attempt

Rates = Mapping[tuple[str, str], Fraction | Decimal]


class Terms(NamedTuple):
    """What makes two payments on one account the same."""

    kind: Any
    amount_minor: Any
    currency: Any
    merchant_name: Any
    category_id: Any

    def __str__(self) -> str:
        return "{} of {} {} at {!r} in category {}".format(*self)


def terms_of(fields: Mapping[str, object]) -> Terms:
    # An invalid payload may hold a list, which has no hash, or `true`, which would equal 1.
    values = (fields.get(name) for name in Terms._fields)
    return Terms(*(repr(it) if isinstance(it, bool | list | dict) else it for it in values))


@dataclass(frozen=True)
class Sent:
    """One attempt at a payment."""

    terms: Terms
    key: str | None
    exchange: Exchange | None
    booking: Booking | None
    code: ErrorCode | None
    uncertain: bool

    @classmethod
    def of(cls, attempt: Attempt) -> Self:
        answer = attempt.answer
        exchange, code = (answer.exchange, answer.code) if answer else (None, None)
        terms = terms_of(attempt.payload)
        return cls(terms, attempt.key, exchange, attempt.booking, code, attempt.uncertain)

    @property
    def started(self) -> float:
        """With no exchange on record, it may have been sent at any time."""
        return self.exchange.started if self.exchange else -math.inf

    @property
    def finished(self) -> float:
        """After a 5xx or a lost answer, the stack may still be at work on it."""
        exchange = self.exchange
        return exchange.finished if exchange and exchange.status < 500 else math.inf

    @property
    def may_be_booked(self) -> bool:
        return self.uncertain or self.booking is not None

    @property
    def refused_on_balance(self) -> bool:
        return self.code in ("insufficient_funds", "balance_limit")

    def is_refused_because_of(self, other: Self) -> bool:
        """Whether `other`, under the same key, explains this refusal of the key."""
        if other is self or other.started > self.finished:
            return False
        running = other.finished >= self.started
        if self.code == "request_in_progress":
            return running
        # The contract does not rank "another payload" against "still running".
        return other.terms != self.terms and (running or other.booking is not None)


@dataclass(frozen=True)
class Claim:
    exchange: Exchange
    told: str
    fits: Callable[[int], bool] = lambda balance: True
    # That booking had been made, and this one had not.
    from_seq: int = 0
    before_seq: int = 2**63

    @property
    def started(self) -> float:
        return self.exchange.started

    @property
    def finished(self) -> float:
        return self.exchange.finished

    def failure(self, latest: int, balance: int, reason: str) -> Failure:
        failure = Failure(
            "all answers fit one order of bookings that respects real time",
            f"a call {self.told}, which fits no seq up to {latest} (balance {balance}). "
            f"The account can have been no further when that answer came: {reason}",
        )
        failure.exchange = str(self.exchange)
        return failure


def claim_of_read(read: Answer[Account]) -> Claim:
    seen = read.data.balance_minor
    return Claim(read.exchange, f"read the balance {seen}", lambda balance: balance == seen)


def claim_of_payment(
    sent: Sent, currency: str, rates: Rates, seq_of_key: Mapping[str, int]
) -> Claim | None:
    """None for an answer that does not depend on the balance."""
    if sent.exchange and sent.booking:
        seq = sent.booking.seq
        return Claim(sent.exchange, f"was told of the booking with seq {seq}", from_seq=seq)
    if not sent.exchange or not sent.refused_on_balance:
        return None
    kind, amount, paid_in, *_ = sent.terms
    rate = 1 if paid_in == currency else rates.get((paid_in, currency))
    told = f"got {sent.code} for a {kind} of {amount!r} {paid_in}"
    if rate is None or not isinstance(amount, int | float):
        return Claim(sent.exchange, f"{told}, an invalid payload", lambda balance: False)
    # A Fraction rounds half to even.
    change = round(Fraction(amount) * Fraction(rate)) * (1 if kind == "deposit" else -1)

    def fits(balance: int) -> bool:
        after = balance + change
        return after < 0 if sent.code == "insufficient_funds" else after > MAX_BALANCE_MINOR

    if sent.key is not None and (booked_as := seq_of_key.get(sent.key)):
        # Idempotency ranks above funds, so the key cannot have been booked by then.
        told += f" under the key of seq {booked_as}"
        return Claim(sent.exchange, told, fits, before_seq=booked_as)
    return Claim(sent.exchange, told, fits)
