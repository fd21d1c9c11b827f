"""The Ledgerline contract: what every implementation sends, answers, stores and logs.

The models and rules are importable from here. Constants are in the modules `deadlines`,
`envelope`, `events`, `fields`, `logs`, `operations`, `services`, `sql` and `traffic`.
"""

from . import deadlines, events, logs, operations, sql, traffic
from .catalogue import FLAGS, preset
from .chaos import ChaosConfig, ChaosState
from .envelope import ERROR_STATUS, Detail, Envelope, Error, ErrorCode, ErrorEnvelope, Meta
from .events import BookingEvent
from .internal import OUTAGE_MERCHANT, WATCHLISTS, Health, Score, Screening, ScreeningRequest
from .money import balance_refusal, booked_amount, convert, risk_declines, screening_form
from .public import (
    Account,
    AccountRequest,
    Booking,
    Categories,
    Category,
    Insights,
    Notification,
    Page,
    Rate,
    Rates,
    Spending,
    TransactionRequest,
    tx_payload,
)
from .schemas import json_schema, openapi
from .seed import SeedManifest
from .services import CONTRACT_VERSION, SERVICES, Service

__all__ = [
    "CONTRACT_VERSION",
    "ERROR_STATUS",
    "FLAGS",
    "OUTAGE_MERCHANT",
    "SERVICES",
    "WATCHLISTS",
    "Account",
    "AccountRequest",
    "Booking",
    "BookingEvent",
    "Categories",
    "Category",
    "ChaosConfig",
    "ChaosState",
    "Detail",
    "Envelope",
    "Error",
    "ErrorCode",
    "ErrorEnvelope",
    "Health",
    "Insights",
    "Meta",
    "Notification",
    "Page",
    "Rate",
    "Rates",
    "Score",
    "Screening",
    "ScreeningRequest",
    "SeedManifest",
    "Service",
    "Spending",
    "TransactionRequest",
    "balance_refusal",
    "booked_amount",
    "convert",
    "deadlines",
    "events",
    "json_schema",
    "logs",
    "openapi",
    "operations",
    "preset",
    "risk_declines",
    "screening_form",
    "sql",
    "traffic",
    "tx_payload",
]
