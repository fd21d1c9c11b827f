"""Stores and announces the chaos configuration."""

from collections.abc import Iterator
from contextlib import contextmanager

from redis.asyncio import Redis
from redis.asyncio.client import Pipeline
from redis.exceptions import RedisError
from starlette.requests import Request

from ledgerline_contracts import ChaosConfig, ChaosState
from ledgerline_contracts.events import CHAOS_KEY

from ..common import parsing
from ..common.chaos import stored_state
from ..common.errors import ApiError


class ChaosControl:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis

    async def read(self, _: Request) -> ChaosState:
        with _needs_redis():
            return await stored_state(self._redis)

    async def replace(self, request: Request) -> ChaosState:
        config = await parsing.body(request, ChaosConfig)

        async def store(pipeline: Pipeline) -> ChaosState:
            version = (await stored_state(pipeline)).version + 1
            state = ChaosState(**dict(config), version=version)
            pipeline.multi()  # type: ignore[no-untyped-call]
            pipeline.set(CHAOS_KEY, state.model_dump_json())
            pipeline.publish(CHAOS_KEY, state.model_dump_json())
            return state

        # The key is watched and the work repeated if it changed, so no version is given twice.
        with _needs_redis():
            stored: ChaosState = await self._redis.transaction(
                store, CHAOS_KEY, value_from_callable=True
            )
        return stored


@contextmanager
def _needs_redis() -> Iterator[None]:
    try:
        yield
    except RedisError:
        raise ApiError("dependency_unavailable", "Redis is away.") from None
