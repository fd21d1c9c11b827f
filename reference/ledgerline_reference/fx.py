"""Fx: exchange rates, cached in Redis."""

import asyncio
from contextlib import suppress

from redis.exceptions import RedisError
from starlette.requests import Request

from ledgerline_contracts import Rate, Rates, deadlines, operations
from ledgerline_contracts.events import RATES_KEY

from .common.database import Database
from .common.runtime import Runtime
from .common.web import Handlers


class Fx:
    def __init__(self, runtime: Runtime, database: Database) -> None:
        self._redis = runtime.redis
        self._chaos = runtime.chaos
        self._database = database
        self._reconfigured = asyncio.Event()

    async def rates(self, _: Request) -> Rates:
        try:
            async with asyncio.timeout(deadlines.REDIS_WAIT / 2):
                cached = await self._redis.get(RATES_KEY)
        except (RedisError, TimeoutError):
            return await self._read()
        if cached:
            return Rates.model_validate_json(cached)
        if cold := self._chaos.flags.get("cold_cache"):
            await asyncio.sleep(cold.load_ms / 1000)
        rates = await self._read()
        with suppress(RedisError, TimeoutError):
            async with asyncio.timeout(deadlines.REDIS_WAIT / 2):
                await self._cache(rates)
        return rates

    async def refresh_ahead(self) -> None:
        """Reloads the key early in its life, so that no caller finds it gone."""
        try:
            async with asyncio.timeout(self._chaos.state.rate_ttl_seconds / 3):
                await self._reconfigured.wait()
            self._reconfigured.clear()
        except TimeoutError:
            if "cold_cache" not in self._chaos.flags:
                await self._cache(await self._read())

    async def adopt_ttl(self) -> None:
        await self._cache(await self._read())
        self._reconfigured.set()

    async def _read(self) -> Rates:
        async with self._database.connection() as connection:
            rows = await connection.fetch(
                "SELECT base, quote, rate::text FROM fx_rates ORDER BY base, quote"
            )
        return Rates(items=[Rate(**row) for row in rows])

    async def _cache(self, rates: Rates) -> None:
        ttl = self._chaos.state.rate_ttl_seconds
        await self._redis.set(RATES_KEY, rates.model_dump_json(), ex=ttl)


async def start(runtime: Runtime) -> Handlers:
    fx = Fx(runtime, await Database.open(size=2))
    runtime.chaos.on_change.append(fx.adopt_ttl)
    runtime.keep_running(fx.refresh_ahead)
    return {operations.FX_RATES: fx.rates}
