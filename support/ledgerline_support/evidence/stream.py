"""The events that reach the stream during a scenario."""

from collections import defaultdict
from uuid import UUID

from pydantic import ValidationError

from ledgerline_contracts import Booking, BookingEvent
from ledgerline_contracts.events import DEAD_STREAM, EVENT_FIELD, STREAM
from ledgerline_support.client.answers import problems
from ledgerline_support.common.errors import Failure
from ledgerline_support.common.text import shorten
from ledgerline_support.stack.connections import Connections

Fields = dict[str, str]


class Stream:
    def __init__(self, stores: Connections) -> None:
        self._redis = stores.redis
        self.position = self._dead_position = "0-0"
        self._ours: set[str] = set()
        self._events: dict[UUID, list[Booking]] = defaultdict(list)
        self.entries: list[Fields] = []
        self._removed_before = 0

    def skip_to_end(self) -> None:
        self._removed_before += self.removed()
        for entry_id, _ in self._redis.xrevrange(STREAM, count=1):
            self.position = entry_id
        for entry_id, _ in self._redis.xrevrange(DEAD_STREAM, count=1):
            self._dead_position = entry_id

    def events(self) -> dict[UUID, list[Booking]]:
        """By booking id. Each entry is read once, however often this is asked."""
        while batch := self._redis.xrange(STREAM, f"({self.position}", count=1_000):
            for entry_id, fields in batch:
                if entry_id not in self._ours:
                    booking = booking_in(fields)
                    self._events[booking.id].append(booking)
                    self.entries.append(fields)
                self.position = entry_id
            if len(batch) < 1_000:
                break
        return self._events

    def removed(self) -> int:
        """How many entries have been trimmed or deleted during the scenario."""
        if not self._redis.exists(STREAM):
            return 0
        info = self._redis.xinfo_stream(STREAM)
        return int(info["entries-added"] - info["length"]) - self._removed_before

    def add(self, fields: Fields) -> str:
        entry_id: str = self._redis.xadd(STREAM, fields)
        self._ours.add(entry_id)
        return entry_id

    def dead_entries(self) -> list[Fields]:
        found = self._redis.xrange(DEAD_STREAM, f"({self._dead_position}", count=1_000)
        return [fields for _, fields in found]


def booking_in(fields: Fields) -> Booking:
    try:
        return BookingEvent.model_validate_json(
            fields.get(EVENT_FIELD, "").encode(errors="surrogateescape")
        ).booking
    except ValidationError as error:
        raise Failure(
            f"each entry of {STREAM} holds a BookingEvent in the field {EVENT_FIELD!r}",
            f"{problems(error)}, in {shorten(repr(fields), 400)}",
            "what ledger publishes",
        ) from None
