"""Risk: scores a payment."""

import asyncio
import mmap
import time

from starlette.requests import Request

from ledgerline_contracts import Score, TransactionRequest, operations, risk_declines
from ledgerline_contracts.chaos import UnboundedCache
from ledgerline_contracts.money import RISK_LIMIT_MINOR

from .common import parsing
from .common.runtime import Runtime
from .common.web import Handlers


class Risk:
    def __init__(self, runtime: Runtime) -> None:
        self._chaos = runtime.chaos
        self._kept: list[mmap.mmap] = []
        self._kept_bytes = 0

    async def score(self, request: Request) -> Score:
        payment = await parsing.body(request, TransactionRequest)
        flags = self._chaos.flags
        if slow := flags.get("slow_dependency"):
            await asyncio.sleep(slow.delay_ms / 1000)
        if blocking := flags.get("blocking_event_loop"):
            # The same wait without `await`: nothing else in this process runs meanwhile.
            time.sleep(blocking.block_ms / 1000)  # noqa: ASYNC251
        if cache := flags.get("unbounded_cache"):
            self._keep(cache)
        return Score(
            score=min(100 * payment.amount_minor // RISK_LIMIT_MINOR, 100),
            declined=risk_declines(payment.kind, payment.amount_minor),
        )

    def _keep(self, cache: UnboundedCache) -> None:
        size = cache.kib_per_request * 1024
        if self._kept_bytes + size > cache.ceiling_mib * 1024 * 1024:
            return
        # Unlike the heap, a mapping goes back to the system when dropped, so growth shows anew.
        entry = mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE)
        entry.write(b"\xff" * size)
        self._kept.append(entry)
        self._kept_bytes += size

    async def release(self) -> None:
        if "unbounded_cache" not in self._chaos.flags:
            self._kept.clear()
            self._kept_bytes = 0


async def start(runtime: Runtime) -> Handlers:
    risk = Risk(runtime)
    runtime.chaos.on_change.append(risk.release)
    return {operations.RISK_SCORE: risk.score}
