"""Books a transaction."""

from datetime import UTC, datetime
from decimal import Decimal
from uuid import uuid4

from starlette.requests import Request

from ledgerline_contracts import (
    Booking,
    TransactionRequest,
    balance_refusal,
    booked_amount,
    operations,
)
from ledgerline_contracts.fields import Currency

from ..common import parsing
from ..common.chaos import Chaos
from ..common.database import Connection, Database
from ..common.errors import ApiError
from ..common.peers import Peers
from . import idempotency, outbox

_GLOBAL_LOCK = 1
_REFUSALS = {
    "insufficient_funds": "The account does not hold enough money.",
    "balance_limit": "The account cannot hold this much money.",
}


class Bookkeeper:
    def __init__(self, database: Database, chaos: Chaos, peers: Peers, relay: outbox.Relay) -> None:
        self._database = database
        self._chaos = chaos
        self._peers = peers
        self._relay = relay

    async def pay(self, request: Request) -> Booking:
        payment = await parsing.body(request, TransactionRequest)
        key = parsing.idempotency_key(request)
        currency, category_name = await self._look_up(payment)
        if "unhandled_exception" in self._chaos.flags and payment.kind == "purchase":
            # The bug: this takes for granted that every purchase has a category.
            category_name = category_name.strip()  # type: ignore[union-attr]
        # Fx is asked before any lock or connection is taken, so its delays stay with this caller.
        rate = await self._rate(payment.currency, currency)
        change = booked_amount(payment.kind, payment.amount_minor, rate)
        async with self._database.connection() as connection, connection.transaction():
            booking = await self._book(connection, payment, key, change, category_name)
        self._relay.wake()
        return booking

    async def _look_up(self, payment: TransactionRequest) -> tuple[Currency, str | None]:
        """The account's currency and the category's name. Neither ever changes."""
        async with self._database.connection() as connection:
            row = await connection.fetchrow(
                "SELECT currency, (SELECT name FROM categories WHERE id = $2) AS category_name"
                " FROM accounts WHERE id = $1",
                payment.account_id,
                payment.category_id,
            )
        if not row:
            raise ApiError("not_found", "There is no such account.")
        if payment.category_id and not row["category_name"]:
            raise ApiError("not_found", "There is no such category.")
        return row["currency"], row["category_name"]

    async def _rate(self, base: Currency, quote: Currency) -> Decimal:
        if base == quote:
            return Decimal(1)
        rates = await self._peers.call(operations.FX_RATES)
        return Decimal({(it.base, it.quote): it.rate for it in rates.items}[base, quote])

    async def _book(
        self,
        connection: Connection,
        payment: TransactionRequest,
        key: str | None,
        change: int,
        category_name: str | None,
    ) -> Booking:
        if "lock_contention" in self._chaos.flags:
            await connection.execute("SELECT pg_advisory_xact_lock($1)", _GLOBAL_LOCK)
        [account] = await connection.fetch(
            "SELECT balance_minor, last_seq FROM accounts WHERE id = $1 FOR UPDATE",
            payment.account_id,
        )
        if key and (earlier := await idempotency.first_answer(connection, payment, key)):
            return earlier
        balance = account["balance_minor"] + change
        if refusal := balance_refusal(balance):
            raise ApiError(refusal, _REFUSALS[refusal])
        booking = Booking(
            **payment.model_dump(),
            id=uuid4(),
            seq=account["last_seq"] + 1,
            category_name=category_name,
            booked_minor=change,
            balance_minor=balance,
            created_at=datetime.now(UTC),
        )
        await _store(connection, booking)
        await outbox.add(connection, booking)
        if key:
            await idempotency.remember(connection, booking, key)
        return booking


async def _store(connection: Connection, booking: Booking) -> None:
    await connection.execute(
        "INSERT INTO transactions (id, account_id, seq, kind, amount_minor, currency,"
        " merchant_name, category_id, booked_minor, balance_minor, created_at)"
        " VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)",
        booking.id,
        booking.account_id,
        booking.seq,
        booking.kind,
        booking.amount_minor,
        booking.currency,
        booking.merchant_name,
        booking.category_id,
        booking.booked_minor,
        booking.balance_minor,
        booking.created_at,
    )
    await connection.execute(
        "UPDATE accounts SET balance_minor = $2, last_seq = $3 WHERE id = $1",
        booking.account_id,
        booking.balance_minor,
        booking.seq,
    )
