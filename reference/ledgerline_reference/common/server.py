"""Runs one service as one process."""

import gc
from contextlib import AsyncExitStack
from importlib import import_module

import uvicorn
import uvloop

from ledgerline_contracts import Service
from ledgerline_contracts.operations import HEALTH

from . import settings
from .logs import log, start_logging
from .runtime import Runtime
from .web import Handlers, application


def serve(service: Service) -> None:
    start_logging()
    uvloop.run(_serve(service))


async def _serve(service: Service) -> None:
    # Each service is a module with `async def start(runtime) -> Handlers`.
    module = import_module(f"..{service}", __package__)
    async with AsyncExitStack() as cleanup:
        runtime = Runtime(service, cleanup)
        handlers: Handlers = {HEALTH[service]: runtime.health} | await module.start(runtime)
        runtime.keep_running(runtime.chaos.follow)
        config = uvicorn.Config(
            application(handlers, runtime.static_routes),
            host=settings.HOST,
            port=settings.port(service),
            ws="none",
            lifespan="off",
            log_config=None,
            log_level="warning",
            access_log=False,
            proxy_headers=False,
            # Longer than callers keep an idle connection, so that it never closes under a call.
            timeout_keep_alive=75,
            timeout_graceful_shutdown=1,
        )
        # What exists by now lives for good. A collector that walked it again and again would
        # pause the service, and put a tail on its latency that no flag accounts for.
        gc.freeze()
        gc.enable()
        log.info("%s serves on port %d", service, config.port)
        await uvicorn.Server(config).serve()
