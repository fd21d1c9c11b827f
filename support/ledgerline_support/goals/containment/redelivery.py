"""Puts events on the stream as an at-least-once publisher, or a broken one, might."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from typing import Any
from uuid import uuid4

from ledgerline_contracts import deadlines
from ledgerline_contracts.events import (
    DEAD_ENTRY_FIELD,
    DEAD_GROUP_FIELD,
    DEAD_STREAM,
    EVENT_FIELD,
    STREAM,
)
from ledgerline_contracts.services import CONSUMERS
from ledgerline_support.common.errors import require
from ledgerline_support.evidence.stream import Fields
from ledgerline_support.oracle.books import Books
from ledgerline_support.oracle.consumer_check import await_drained
from ledgerline_support.stack.faults import Faults

from .backlogs import pay_past_frozen_consumers

# The type of the values to spoil, and how.
_SPOILERS: dict[str, tuple[type, Callable[[Any], object]]] = {
    "$integers_as_strings": (int, str),
    "$integers_with_a_half": (int, lambda value: value + 0.5),
    "$strings_as_numbers": (str, len),
}


@dataclass
class Unreadable:
    # By entry id.
    entries: dict[str, Fields]


def deliver_in_reverse(books: Books, faults: Faults, count: int) -> None:
    pay_past_frozen_consumers(books, faults, count)
    # One transaction, so that what the groups skip is always added again.
    with books.stores.redis.pipeline() as atomically:
        for group in CONSUMERS:
            atomically.xgroup_setid(STREAM, group, books.stream.position)
        # Twice in a row, so that both copies are new to a consumer and come in one batch.
        for fields in (it for it in reversed(books.stream.entries) for _ in range(2)):
            atomically.xadd(STREAM, {"added_later": "", EVENT_FIELD: _respelt(fields[EVENT_FIELD])})
        atomically.execute()
    faults.restore()


def _respelt(event: str) -> str:
    booking = json.loads(event)["booking"]
    time = datetime.fromisoformat(booking["created_at"]).astimezone(timezone(timedelta(hours=2)))
    booking |= {"created_at": time.isoformat(), "added_later": True}
    return json.dumps({"added_later": True, "booking": booking}, indent=1, sort_keys=True)


def unreadable(books: Books, content: str) -> str:
    if content not in _SPOILERS:
        # The connection writes this surrogate as the byte.
        return content.replace(r"\xff", "\udcff")
    kind, spoil = _SPOILERS[content]
    model = next(it.booking for it in books.bank.journal if it.booking)
    booking = model.model_dump(mode="json") | {"id": str(uuid4())}
    # All of them, since a consumer may read only those that it needs.
    booking |= {key: spoil(value) for key, value in booking.items() if isinstance(value, kind)}
    return json.dumps({"booking": booking})


def require_set_aside(books: Books, entries: dict[str, Fields]) -> None:
    await_drained(books.stores, deadlines.RECOVERY)
    dead = books.stream.dead_entries()
    for entry_id, fields in entries.items():
        for group in CONSUMERS:
            wanted = fields | {DEAD_GROUP_FIELD: group, DEAD_ENTRY_FIELD: entry_id}
            require(
                any(wanted.items() <= found.items() for found in dead),
                f"{DEAD_STREAM} has an entry with the fields {wanted}",
                [it for it in dead if it.get(DEAD_GROUP_FIELD) in (group, None)][:5],
                f"what {group} does with an entry that is not a BookingEvent",
            )
