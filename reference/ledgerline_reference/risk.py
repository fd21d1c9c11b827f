"""Risk: scores a payment."""

import asyncio
import mmap
import time
from collections.abc import Hashable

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
        self._scores = ScoreCache()

    async def score(self, request: Request) -> Score:
        payment = await parsing.body(request, TransactionRequest)
        flags = self._chaos.flags
        if slow := flags.get("slow_dependency"):
            await asyncio.sleep(slow.delay_ms / 1000)
        if blocking := flags.get("blocking_event_loop"):
            # The same wait without `await`: nothing else in this process runs meanwhile.
            time.sleep(blocking.block_ms / 1000)  # noqa: ASYNC251
        if cache := flags.get("unbounded_cache"):
            # The bug: the time is part of the key, so no key comes twice.
            key = (payment, time.perf_counter_ns())
            return self._scores.get(key) or self._scores.put(key, _assess(payment), cache)
        return _assess(payment)

    async def release(self) -> None:
        if "unbounded_cache" not in self._chaos.flags:
            self._scores.clear()


def _assess(payment: TransactionRequest) -> Score:
    return Score(
        score=min(100 * payment.amount_minor // RISK_LIMIT_MINOR, 100),
        declined=risk_declines(payment.kind, payment.amount_minor),
    )


class ScoreCache:
    """Keeps each score as JSON in a slot of a fixed size, and evicts none."""

    def __init__(self) -> None:
        self._kept: dict[Hashable, mmap.mmap] = {}
        self._kept_bytes = 0

    def get(self, key: Hashable) -> Score | None:
        slot = self._kept.get(key)
        return Score.model_validate_json(slot[:]) if slot else None

    def put(self, key: Hashable, score: Score, cache: UnboundedCache) -> Score:
        size = cache.kib_per_request * 1024
        if self._kept_bytes + size <= cache.ceiling_mib * 1024 * 1024:
            # Unlike the heap, a mapping goes back to the system when the cache is cleared.
            slot = mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE)
            slot.write(score.model_dump_json().encode().ljust(size))
            self._kept[key] = slot
            self._kept_bytes += size
        return score

    def clear(self) -> None:
        self._kept.clear()
        self._kept_bytes = 0


async def start(runtime: Runtime) -> Handlers:
    risk = Risk(runtime)
    runtime.chaos.on_change.append(risk.release)
    return {operations.RISK_SCORE: risk.score}
