"""Idempotency keys. Both functions run under the account's lock, so a repeat waits its turn."""

from ledgerline_contracts import Booking, TransactionRequest

from ..common.database import Connection
from ..common.errors import ApiError

TABLE = """
CREATE TABLE IF NOT EXISTS ledger_keys (
    account_id uuid NOT NULL,
    key        text NOT NULL,
    booking    text NOT NULL,
    PRIMARY KEY (account_id, key)
);
"""


async def first_answer(
    connection: Connection, payment: TransactionRequest, key: str
) -> Booking | None:
    stored = await connection.fetchval(
        "SELECT booking FROM ledger_keys WHERE account_id = $1 AND key = $2",
        payment.account_id,
        key,
    )
    if not stored:
        return None
    booking = Booking.model_validate_json(stored)
    if any(getattr(booking, field) != value for field, value in payment):
        raise ApiError("idempotency_key_reused", "This key was used for another payment.")
    return booking


async def remember(connection: Connection, booking: Booking, key: str) -> None:
    await connection.execute(
        "INSERT INTO ledger_keys VALUES ($1, $2, $3)",
        booking.account_id,
        key,
        booking.model_dump_json(),
    )
