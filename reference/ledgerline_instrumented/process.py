"""What the process as a whole uses: memory, CPU time, and the event loop's attention."""

import asyncio
import time
from collections import deque
from typing import Any

import psutil
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from ledgerline_reference.common.runtime import Runtime

from .metrics import registry
from .wiring import replaces

_TICK = 0.25
# The last 2 s. A scrape changes nothing, so any number of scrapers see the same.
_delays = deque([0.0], maxlen=8)


class Usage(Collector):
    """The library's own collector reads /proc, which macOS lacks."""

    def collect(self) -> list[Metric]:
        resident = psutil.Process().memory_info().rss
        return [
            GaugeMetricFamily("process_resident_memory_bytes", "Resident memory.", resident),
            CounterMetricFamily("process_cpu_seconds", "CPU time.", time.process_time()),
            GaugeMetricFamily(
                "event_loop_delay_seconds", "How late a timer was lately, at worst.", max(_delays)
            ),
        ]


registry.register(Usage())


@replaces(Runtime)
class WatchedRuntime(Runtime):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.keep_running(_measure_loop_delay)


async def _measure_loop_delay() -> None:
    """A timer is late by as long as some code held the loop without awaiting."""
    due = time.monotonic() + _TICK
    await asyncio.sleep(_TICK)
    _delays.append(max(time.monotonic() - due, 0))
