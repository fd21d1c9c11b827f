"""Every HTTP call of every service."""

from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from pydantic import BaseModel

from .chaos import ChaosConfig, ChaosState
from .envelope import Envelope, ErrorCode
from .internal import Health, Score, Screening, ScreeningRequest
from .public import (
    Account,
    AccountRequest,
    Booking,
    Categories,
    Insights,
    Notification,
    Page,
    Rates,
    TransactionRequest,
)
from .services import SERVICES, Service

DataT = TypeVar("DataT", bound=BaseModel)

_OUTAGES: tuple[ErrorCode, ...] = ("internal_error", "dependency_unavailable", "dependency_timeout")
_BAD_BODY: tuple[ErrorCode, ...] = (
    "malformed_request",
    "payload_too_large",
    "unsupported_media_type",
    "invalid_request",
)


@dataclass(frozen=True)
class Operation(Generic[DataT]):
    """One call. `{id}` in the path is a UUID; anything else there gets 404."""

    name: str
    service: Service
    method: str
    path: str
    summary: str
    data: type[DataT]
    body: type[BaseModel] | None = None
    status: int = 200
    refusals: tuple[ErrorCode, ...] = ()
    idempotent: bool = False

    @property
    def paged(self) -> bool:
        return issubclass(self.data, Page)

    @property
    def envelope(self) -> type[Envelope[DataT]]:
        return Envelope[self.data]  # type: ignore[name-defined]

    @property
    def errors(self) -> tuple[ErrorCode, ...]:
        """Every error code with which this call may be answered."""
        codes: list[ErrorCode] = [*self.refusals, *_OUTAGES]
        if self.body:
            codes += _BAD_BODY
        if self.paged:
            codes.append("invalid_request")
        if "{id}" in self.path:
            codes.append("not_found")
        return tuple(dict.fromkeys(codes))

    def public(self, *refusals: ErrorCode) -> "Operation[DataT]":
        """The same call as the gateway offers it, under /api."""
        return replace(
            self, service="gateway", path=f"/api{self.path}", refusals=refusals + self.refusals
        )


# fmt: off
LEDGER_OPEN_ACCOUNT = Operation(
    "open_account", "ledger", "POST", "/accounts",
    "Open an account with balance 0.", Account, AccountRequest, 201,
)
LEDGER_LIST_ACCOUNTS = Operation(
    "list_accounts", "ledger", "GET", "/accounts",
    "List the accounts, in any fixed order.", Page[Account],
)
LEDGER_GET_ACCOUNT = Operation(
    "get_account", "ledger", "GET", "/accounts/{id}", "Read an account.", Account,
)
LEDGER_PAY = Operation(
    "pay", "ledger", "POST", "/transactions",
    "Book a transaction.", Booking, TransactionRequest, 201,
    refusals=(
        "not_found", "idempotency_key_reused", "request_in_progress",
        "insufficient_funds", "balance_limit",
    ),
    idempotent=True,
)
LEDGER_GET_BOOKING = Operation(
    "get_booking", "ledger", "GET", "/transactions/{id}", "Read a booking.", Booking,
)
LEDGER_HISTORY = Operation(
    "history", "ledger", "GET", "/accounts/{id}/transactions",
    "List an account's bookings, highest seq first.", Page[Booking],
)
LEDGER_CATEGORIES = Operation(
    "categories", "ledger", "GET", "/categories", "List the categories.", Categories,
)
RISK_SCORE = Operation(
    "score", "risk", "POST", "/score", "Score a transaction.", Score, TransactionRequest,
)
SANCTIONS_SCREEN = Operation(
    "screen", "sanctions", "POST", "/screen",
    "Screen a merchant against one watchlist or all.", Screening, ScreeningRequest,
)
FX_RATES = Operation("rates", "fx", "GET", "/rates", "List the exchange rates.", Rates)
INSIGHTS_READ = Operation(
    "insights", "insights", "GET", "/accounts/{id}/insights",
    "Read an account's spending per category.", Insights,
)
NOTIFIER_READ = Operation(
    "notifications", "notifier", "GET", "/accounts/{id}/notifications",
    "List an account's notifications, highest seq first.", Page[Notification],
)
GET_CHAOS = Operation(
    "get_chaos", "gateway", "GET", "/api/chaos", "Read the chaos configuration.", ChaosState,
)
PUT_CHAOS = Operation(
    "put_chaos", "gateway", "PUT", "/api/chaos",
    "Replace the chaos configuration.", ChaosState, ChaosConfig,
)
# fmt: on

OPEN_ACCOUNT = LEDGER_OPEN_ACCOUNT.public()
LIST_ACCOUNTS = LEDGER_LIST_ACCOUNTS.public()
GET_ACCOUNT = LEDGER_GET_ACCOUNT.public()
PAY = LEDGER_PAY.public("sanctions_match", "risk_declined")
GET_BOOKING = LEDGER_GET_BOOKING.public()
HISTORY = LEDGER_HISTORY.public()
CATEGORIES = LEDGER_CATEGORIES.public()
RATES = FX_RATES.public()
INSIGHTS = INSIGHTS_READ.public()
NOTIFICATIONS = NOTIFIER_READ.public()

# The calls that the gateway passes on unchanged.
PASSED_ON: tuple[Operation[Any], ...] = (
    LEDGER_OPEN_ACCOUNT,
    LEDGER_LIST_ACCOUNTS,
    LEDGER_GET_ACCOUNT,
    LEDGER_GET_BOOKING,
    LEDGER_HISTORY,
    LEDGER_CATEGORIES,
    FX_RATES,
    INSIGHTS_READ,
    NOTIFIER_READ,
)

HEALTH = {
    service: Operation("health", service, "GET", "/healthz", "Say who is running.", Health)
    for service in SERVICES
}

# Gathered from the names above, so that none can be forgotten.
OPERATIONS: tuple[Operation[Any], ...] = (
    *(value for value in list(globals().values()) if isinstance(value, Operation)),
    *HEALTH.values(),
)


def operations_of(service: Service) -> list[Operation[Any]]:
    return [operation for operation in OPERATIONS if operation.service == service]
