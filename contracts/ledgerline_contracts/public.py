"""What callers of the gateway send and receive."""

from typing import Annotated, Any, Generic, TypeVar
from uuid import UUID

from pydantic import Field

from .fields import (
    MAX_BALANCE_MINOR,
    Amount,
    AnswerModel,
    Balance,
    CategoryId,
    Count,
    Currency,
    Id,
    Kind,
    Name,
    RequestModel,
    Seq,
    Timestamp,
)

DEFAULT_PAGE_SIZE = 20
MAX_PAGE_SIZE = 100

Limit = Annotated[int, Field(ge=1, le=MAX_PAGE_SIZE)]
Cursor = Annotated[str, Field(min_length=1, max_length=512)]
ItemT = TypeVar("ItemT")


class AccountRequest(RequestModel):
    holder_name: Name
    currency: Currency


class Account(AnswerModel):
    id: Id
    holder_name: Name
    currency: Currency
    balance_minor: Balance
    created_at: Timestamp


class TransactionRequest(RequestModel):
    """The fixed transaction payload."""

    account_id: Id
    kind: Kind
    amount_minor: Amount
    currency: Currency
    merchant_name: Name
    category_id: CategoryId | None = None


class Booking(AnswerModel):
    """A booked transaction. It never changes, so it reads the same wherever it appears."""

    id: Id
    account_id: Id
    seq: Seq
    kind: Kind
    amount_minor: Amount
    currency: Currency
    merchant_name: Name
    category_id: CategoryId | None
    category_name: Name | None
    booked_minor: int = Field(
        ge=-MAX_BALANCE_MINOR,
        le=MAX_BALANCE_MINOR,
        description="The change of the balance, in the account's currency: "
        "positive for a deposit, else negative.",
    )
    balance_minor: Balance = Field(description="The account's balance just after this booking.")
    created_at: Timestamp


class Page(AnswerModel, Generic[ItemT]):
    items: list[ItemT]
    next_cursor: Cursor | None = Field(
        description="Opaque. Pass it as `cursor` for the next page; null at the end. "
        "A page with a cursor is full; the last page may be empty."
    )


class Category(AnswerModel):
    id: CategoryId
    name: Name


class Categories(AnswerModel):
    items: list[Category]


class Rate(AnswerModel):
    """One unit of `base` is worth `rate` units of `quote`."""

    base: Currency
    quote: Currency
    rate: str = Field(pattern=r"^[0-9]+(\.[0-9]+)?$")


class Rates(AnswerModel):
    """The six rows of `fx_rates`."""

    items: list[Rate]


class Spending(AnswerModel):
    """An account's purchases in one category; `category_id` is null for those with none."""

    category_id: CategoryId | None
    count: int = Field(ge=1)
    total_minor: Count = Field(description="Positive, in the account's currency.")


class Insights(AnswerModel):
    account_id: Id
    transaction_count: Count = Field(description="Bookings of every kind, seeded ones included.")
    categories: list[Spending] = Field(description="Only those with a purchase, in any order.")


class Notification(AnswerModel):
    transaction_id: Id
    account_id: Id
    seq: Seq
    message: str = Field(min_length=1)


def tx_payload(**overrides: object) -> dict[str, Any]:
    """A valid transaction payload, ready for `json.dumps`, with `overrides` put in unchecked."""
    payload = {
        "account_id": "00000000-0000-4000-8000-000000000000",
        "kind": "purchase",
        "amount_minor": 1250,
        "currency": "EUR",
        "merchant_name": "Corner Bakery",
        "category_id": 1,
    } | overrides
    return {key: str(value) if isinstance(value, UUID) else value for key, value in payload.items()}
