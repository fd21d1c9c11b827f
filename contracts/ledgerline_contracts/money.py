"""The money rules, as pure functions."""

from decimal import ROUND_HALF_EVEN, Decimal

from .envelope import ErrorCode
from .fields import MAX_BALANCE_MINOR, Kind

RISK_LIMIT_MINOR = 5_000_000


def convert(amount_minor: int, rate: Decimal) -> int:
    """`amount_minor` times `rate`, rounded half to even."""
    return int((amount_minor * rate).to_integral_value(ROUND_HALF_EVEN))


def booked_amount(kind: Kind, amount_minor: int, rate: Decimal = Decimal(1)) -> int:
    """How a transaction changes the balance, given the rate into the account's currency."""
    converted = convert(amount_minor, rate)
    return converted if kind == "deposit" else -converted


def balance_refusal(new_balance_minor: int) -> ErrorCode | None:
    """Why an account may not reach this balance, or None if it may."""
    if new_balance_minor < 0:
        return "insufficient_funds"
    return "balance_limit" if new_balance_minor > MAX_BALANCE_MINOR else None


def risk_declines(kind: Kind, amount_minor: int) -> bool:
    """Whether risk declines a transaction. The amount is taken as sent, unconverted."""
    return kind != "deposit" and amount_minor > RISK_LIMIT_MINOR


def screening_form(name: str) -> str:
    """A name as sanctions compares it: case folded, trimmed, runs of white space collapsed."""
    return " ".join(name.casefold().split())
