"""One consumer group on the stream of bookings."""

from collections.abc import Awaitable, Callable
from typing import Any

from pydantic import ValidationError
from redis.exceptions import ResponseError

from ledgerline_contracts import Booking, BookingEvent, events

from .logs import log
from .runtime import Runtime

Entry = tuple[bytes, dict[bytes, bytes]]


class Consumer:
    """Hands each booking to `apply` at least once, so `apply` must ignore a repeat."""

    def __init__(self, runtime: Runtime, apply: Callable[[Booking], Awaitable[None]]) -> None:
        self._redis = runtime.redis
        self._group = runtime.service
        self._apply = apply

    async def run(self) -> None:
        await self._create_group()
        # Whatever leaves an entry unacknowledged, a crash or an outage, also starts this anew.
        self._may_owe = True
        while True:
            for entry in await self._pending() or await self._read(">"):
                await self._handle(entry)
                await self._redis.xack(events.STREAM, self._group, entry[0])

    async def _create_group(self) -> None:
        try:
            await self._redis.xgroup_create(events.STREAM, self._group, id="0", mkstream=True)
        except ResponseError as error:
            if "BUSYGROUP" not in str(error):
                raise

    async def _pending(self) -> list[Entry]:
        """What we were handed and have not acknowledged."""
        entries = await self._read("0") if self._may_owe else []
        self._may_owe = bool(entries)
        return entries

    async def _read(self, position: str) -> list[Entry]:
        # The consumer's name is the same at every start: that is how it finds its pending entries.
        streams: Any = await self._redis.xreadgroup(
            self._group, self._group, {events.STREAM: position}, count=100, block=500
        )
        return streams[0][1] if streams else []

    async def _handle(self, entry: Entry) -> None:
        entry_id, fields = entry
        try:
            event = BookingEvent.model_validate_json(fields.get(events.EVENT_FIELD.encode(), b""))
        except ValidationError:
            log.warning("entry %s is unreadable", entry_id.decode())
            dead: dict[Any, Any] = {
                **fields,
                events.DEAD_GROUP_FIELD: self._group,
                events.DEAD_ENTRY_FIELD: entry_id,
            }
            await self._redis.xadd(events.DEAD_STREAM, dead)
        else:
            await self._apply(event.booking)
