"""Follows the chaos configuration in Redis."""

from collections.abc import Awaitable, Callable

from redis.asyncio import Redis

from ledgerline_contracts import ChaosState
from ledgerline_contracts.chaos import Flags
from ledgerline_contracts.events import CHAOS_KEY

from .logs import log

_UNTOUCHED = ChaosState(version=0, flags={})


async def stored_state(redis: Redis) -> ChaosState:
    stored = await redis.get(CHAOS_KEY)
    return ChaosState.model_validate_json(stored) if stored else _UNTOUCHED


class Chaos:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._applied: ChaosState | None = None
        self.state = _UNTOUCHED
        # Work that must be done before a new configuration counts as in effect.
        self.on_change: list[Callable[[], Awaitable[None]]] = []

    @property
    def flags(self) -> Flags:
        return self.state.flags

    @property
    def version_in_effect(self) -> int:
        return self._applied.version if self._applied else 0

    async def follow(self) -> None:
        async with self._redis.pubsub(ignore_subscribe_messages=True) as channel:
            await channel.subscribe(CHAOS_KEY)
            while True:
                await self._apply(await stored_state(self._redis))
                # An announcement can be lost, so the key is also read when none comes.
                await channel.get_message(timeout=0.5)

    async def _apply(self, state: ChaosState) -> None:
        if state == self._applied:
            return
        self.state = state
        for adapt in self.on_change:
            await adapt()
        self._applied = state
        log.info("chaos version %d in effect", state.version)
