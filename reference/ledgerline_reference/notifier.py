"""Notifier: one notification for each booking on the stream."""

from decimal import Decimal

from starlette.requests import Request

from ledgerline_contracts import Booking, Notification, Page, operations

from .common import paging, parsing
from .common.consumer import Consumer
from .common.database import Database, require_account
from .common.runtime import Runtime
from .common.web import Handlers

_TABLES = """
CREATE TABLE IF NOT EXISTS notifications (
    transaction_id uuid PRIMARY KEY,
    account_id     uuid NOT NULL,
    seq            bigint NOT NULL,
    message        text NOT NULL
);
CREATE INDEX IF NOT EXISTS notifications_by_account ON notifications (account_id, seq);
"""


def _message(booking: Booking) -> str:
    amount = Decimal(booking.amount_minor).scaleb(-2)
    return f"{booking.kind.capitalize()} of {amount} {booking.currency}: {booking.merchant_name}"


async def start(runtime: Runtime) -> Handlers:
    database = await Database.open(size=4, own_tables=_TABLES)

    async def apply(booking: Booking) -> None:
        async with database.connection() as connection:
            await connection.execute(
                "INSERT INTO notifications VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
                booking.id,
                booking.account_id,
                booking.seq,
                _message(booking),
            )

    async def read(request: Request) -> Page[Notification]:
        account_id, limit = parsing.path_id(request), parsing.limit(request)
        below = paging.seq_below(request)
        async with database.connection() as connection:
            await require_account(connection, account_id)
            rows = await connection.fetch(
                "SELECT * FROM notifications WHERE account_id = $1 AND seq < $2"
                " ORDER BY seq DESC LIMIT $3",
                account_id,
                below,
                limit + 1,
            )
        return paging.page([Notification(**row) for row in rows], limit, lambda it: it.seq)

    runtime.keep_running(Consumer(runtime, apply).run)
    return {operations.NOTIFIER_READ: read}
