"""Insights: spending per category, kept up to date from the stream."""

import asyncio

from starlette.requests import Request

from ledgerline_contracts import Booking, Insights, Spending, operations

from .common import parsing
from .common.consumer import Consumer
from .common.database import Database, require_account
from .common.runtime import Runtime
from .common.web import Handlers

# Seeded rows have no events. The first start takes them in, as part of making the table.
_TABLES = """
CREATE TABLE IF NOT EXISTS insights_totals AS
    SELECT account_id, kind, category_id, count(*) AS count,
           sum(abs(booked_minor))::bigint AS total_minor
    FROM transactions WHERE seeded GROUP BY account_id, kind, category_id;
CREATE UNIQUE INDEX IF NOT EXISTS insights_totals_key
    ON insights_totals (account_id, kind, category_id) NULLS NOT DISTINCT;
CREATE TABLE IF NOT EXISTS insights_applied (transaction_id uuid PRIMARY KEY);
"""

# One statement, so that noting a booking and counting it happen together or not at all.
_APPLY = """
WITH first_time AS (
    INSERT INTO insights_applied VALUES ($1) ON CONFLICT DO NOTHING RETURNING true
)
INSERT INTO insights_totals AS totals SELECT $2, $3, $4, 1, $5 FROM first_time
ON CONFLICT (account_id, kind, category_id) DO UPDATE
    SET count = totals.count + 1, total_minor = totals.total_minor + excluded.total_minor
"""


async def start(runtime: Runtime) -> Handlers:
    database = await Database.open(size=4, own_tables=_TABLES)

    async def apply(booking: Booking) -> None:
        if slow := runtime.chaos.flags.get("slow_consumer"):
            await asyncio.sleep(slow.delay_ms / 1000)
        async with database.connection() as connection:
            await connection.execute(
                _APPLY,
                booking.id,
                booking.account_id,
                booking.kind,
                booking.category_id,
                abs(booking.booked_minor),
            )

    async def read(request: Request) -> Insights:
        account_id = parsing.path_id(request)
        async with database.connection() as connection:
            await require_account(connection, account_id)
            rows = await connection.fetch(
                "SELECT * FROM insights_totals WHERE account_id = $1 ORDER BY total_minor DESC",
                account_id,
            )
        return Insights(
            account_id=account_id,
            transaction_count=sum(row["count"] for row in rows),
            categories=[Spending(**row) for row in rows if row["kind"] == "purchase"],
        )

    runtime.keep_running(Consumer(runtime, apply).run)
    return {operations.INSIGHTS_READ: read}
