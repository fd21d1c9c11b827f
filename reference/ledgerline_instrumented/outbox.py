"""Carries a payment's trace context through the outbox and onto the stream.

The relay publishes on a task of its own, perhaps after a restart, where the request's context is
long gone. So the context is committed with the event.
"""

from typing import Any

from pydantic import Field
from pydantic_core import from_json, to_json

from ledgerline_contracts import BookingEvent, events
from ledgerline_reference.ledger.outbox import Relay

from .traces import propagator
from .wiring import replaces


def _current_context() -> dict[str, str]:
    carrier: dict[str, str] = {}
    propagator.inject(carrier)
    return carrier


@replaces(BookingEvent)
class StoredEvent(BookingEvent):
    trace_context: dict[str, str] = Field(default_factory=_current_context)


@replaces(Relay)
class TracedRelay(Relay):
    async def _send(self, batch: list[str]) -> None:
        async with self._redis.pipeline(transaction=False) as pipeline:
            for stored in batch:
                event = from_json(stored)
                # `traceparent` becomes a field of the entry, as it is a header of a request.
                fields: dict[Any, Any] = event.pop("trace_context", {})
                pipeline.xadd(events.STREAM, {events.EVENT_FIELD: to_json(event), **fields})
            await pipeline.execute()
