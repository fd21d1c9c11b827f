"""The outbox. An event commits with its booking and is published later, so none is ever lost."""

import asyncio
from contextlib import suppress

from redis.asyncio import Redis

from ledgerline_contracts import Booking, BookingEvent, events

from ..common.database import Connection, Database

TABLE = """
CREATE TABLE IF NOT EXISTS ledger_outbox (
    id    bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    event text NOT NULL
);
"""
_BATCH = 200


async def add(connection: Connection, booking: Booking) -> None:
    event = BookingEvent(booking=booking).model_dump_json()
    await connection.execute("INSERT INTO ledger_outbox (event) VALUES ($1)", event)


class Relay:
    def __init__(self, database: Database, redis: Redis) -> None:
        self._database = database
        self._redis = redis
        self._news = asyncio.Event()

    def wake(self) -> None:
        self._news.set()

    async def publish(self) -> None:
        """Publishes a batch, then deletes it. A crash in between repeats events, as it may."""
        self._news.clear()
        async with self._database.connection() as connection:
            rows = await connection.fetch(
                "SELECT id, event FROM ledger_outbox ORDER BY id LIMIT $1", _BATCH
            )
            if rows:
                await self._send([row["event"] for row in rows])
                await connection.execute(
                    "DELETE FROM ledger_outbox WHERE id = ANY($1)", [row["id"] for row in rows]
                )
        if len(rows) < _BATCH:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._news.wait(), timeout=1)

    async def _send(self, batch: list[str]) -> None:
        async with self._redis.pipeline(transaction=False) as pipeline:
            for event in batch:
                pipeline.xadd(events.STREAM, {events.EVENT_FIELD: event})
            await pipeline.execute()
