"""Sanctions: screens a merchant against the watchlists."""

import asyncio
from itertools import count

from starlette.requests import Request

from ledgerline_contracts import (
    OUTAGE_MERCHANT,
    WATCHLISTS,
    Screening,
    ScreeningRequest,
    operations,
    screening_form,
)

from .common import parsing
from .common.database import Database
from .common.errors import ApiError
from .common.logs import log
from .common.runtime import Runtime
from .common.web import Handlers


async def start(runtime: Runtime) -> Handlers:
    # Only the seed writes the watchlists, so they are read once.
    database = await Database.open(size=1)
    async with database.connection() as connection:
        rows = await connection.fetch("SELECT list_id, name FROM watchlist")
    listed = {(row["list_id"], screening_form(row["name"])) for row in rows}
    calls = count(1)

    async def screen(request: Request) -> Screening:
        asked = await parsing.body(request, ScreeningRequest)
        log.info("lookup in watchlist %s", asked.list_id or "1 to 8")
        if asked.merchant_name == OUTAGE_MERCHANT:
            raise ApiError("dependency_unavailable", "The watchlists are away.")
        if (tail := runtime.chaos.flags.get("tail_latency")) and next(calls) % tail.nth == 0:
            await asyncio.sleep(tail.delay_ms / 1000)
        name = screening_form(asked.merchant_name)
        lists = [asked.list_id] if asked.list_id else WATCHLISTS
        return Screening(matched=any((list_id, name) in listed for list_id in lists))

    return {operations.SANCTIONS_SCREEN: screen}
