"""A span for each Redis command."""

from typing import Any

from opentelemetry.trace import SpanKind
from redis.asyncio import Redis

from .traces import inner_span
from .wiring import replaces


@replaces(Redis)
class TracedRedis(Redis):
    async def execute_command(self, *words: Any, **options: Any) -> Any:
        # The command and its key. What follows them is the value.
        attributes = {"db.system.name": "redis", "db.query.text": " ".join(map(str, words[:2]))}
        with inner_span(words[0], SpanKind.CLIENT, attributes):
            return await super().execute_command(*words, **options)  # type: ignore[no-untyped-call]
