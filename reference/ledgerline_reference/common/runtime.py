"""What every service has: Redis, the chaos flags, background work and a health answer."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack

from redis.asyncio import Redis
from starlette.requests import Request
from starlette.routing import BaseRoute

from ledgerline_contracts import CONTRACT_VERSION, Health, Service

from . import settings
from .chaos import Chaos
from .logs import log

_RETRY_PAUSE = 0.1


class Runtime:
    def __init__(self, service: Service, cleanup: AsyncExitStack) -> None:
        self.service = service
        self.cleanup = cleanup
        # from_url makes connections that do not retry, so no command is sent twice unawares.
        self.redis: Redis = Redis.from_url(
            settings.REDIS_URL,
            client_name=settings.INSTANCE_ID,
            socket_timeout=1,
            socket_connect_timeout=1,
        )
        self.chaos = Chaos(self.redis)
        self.static_routes: list[BaseRoute] = []

    async def health(self, _: Request) -> Health:
        log.info("healthz")
        return Health(
            service=self.service,
            instance_id=settings.INSTANCE_ID,
            chaos_version=self.chaos.version_in_effect,
            contract_version=CONTRACT_VERSION,
        )

    def keep_running(self, work: Callable[[], Awaitable[None]]) -> None:
        """Runs `work` in the background, and again whenever it ends or a store fails it."""

        async def forever() -> None:
            last_problem = ""
            while True:
                try:
                    await work()
                except Exception as error:
                    # An outage gets one line, not ten a second.
                    if repr(error) != last_problem:
                        last_problem = repr(error)
                        log.warning("%s will try again: %s", work.__qualname__, last_problem)
                    await asyncio.sleep(_RETRY_PAUSE)

        self.cleanup.callback(asyncio.create_task(forever()).cancel)
