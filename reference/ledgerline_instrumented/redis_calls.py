"""A span for each Redis command."""

from contextlib import nullcontext
from typing import Any

from opentelemetry.trace import SpanKind
from redis.asyncio import Redis

from .traces import Step, in_a_trace
from .wiring import replaces


@replaces(Redis)
class TracedRedis(Redis):
    async def execute_command(self, *words: Any, **options: Any) -> Any:
        with _command(*words) if in_a_trace() else nullcontext():
            return await super().execute_command(*words, **options)  # type: ignore[no-untyped-call]


def _command(name: str, key: object = "", *_values: object) -> Step:
    attributes = {"db.system.name": "redis", "db.query.text": f"{name} {key}"}
    return Step(name, SpanKind.CLIENT, attributes)
