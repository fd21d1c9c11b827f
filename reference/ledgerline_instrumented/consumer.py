"""Joins a consumer's work to the payment's trace, and measures how far behind the consumer is."""

from contextlib import suppress
from typing import Any

from opentelemetry.trace import SpanKind
from prometheus_client import Gauge
from redis.exceptions import RedisError

from ledgerline_contracts import events
from ledgerline_reference.common.consumer import Consumer, Entry

from .metrics import before_scrape, registry
from .traces import propagator, tracer
from .wiring import replaces

_BACKLOG = Gauge(
    "messaging_consumer_backlog",
    "Entries of the stream that the group has not yet acknowledged.",
    ["group"],
    registry=registry,
)


@replaces(Consumer)
class TracedConsumer(Consumer):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        before_scrape.append(self._measure_backlog)

    async def _handle(self, entry: Entry) -> None:
        entry_id, fields = entry
        carrier = {
            name: fields[name.encode()].decode("latin-1")
            for name in propagator.fields
            if name.encode() in fields
        }
        attributes = {
            "messaging.system": "redis",
            "messaging.destination.name": events.STREAM,
            "messaging.consumer.group.name": self._group,
            "messaging.message.id": entry_id.decode(),
        }
        with tracer.start_as_current_span(
            f"process {events.STREAM}", propagator.extract(carrier), SpanKind.CONSUMER, attributes
        ):
            await super()._handle(entry)

    async def _measure_backlog(self) -> None:
        # The other metrics are wanted most while Redis is away.
        with suppress(RedisError):
            for group in await self._redis.xinfo_groups(events.STREAM):
                # `lag` is not yet read, and `pending` is read but not done. Either can hold it all.
                if group["name"].decode() == self._group and group["lag"] is not None:
                    _BACKLOG.labels(self._group).set(group["lag"] + group["pending"])
