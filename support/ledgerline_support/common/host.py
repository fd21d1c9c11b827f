"""Evidence that the host, and not the judged stack, was slow."""

import os
import threading
import time
from collections import deque
from typing import Self

import psutil

from .text import ms

_TICK = 0.01
# More processes than this for each core are more than a stack of nine could have wanting to run.
_OVERLOAD = 6
# What each of them can add to a call, in seconds: a time slice at each of about ten hops.
_DELAY_PER_RIVAL = 0.04
# An overloaded host has no idle time at all.
_IDLE_PERCENT = 25


class HostWatch:
    """A thread that only sleeps. However late it wakes, the suite's other work was as late."""

    def __init__(self) -> None:
        self._stalls: deque[tuple[float, float]] = deque(maxlen=10_000)
        self._last_tick = time.monotonic()
        self._done = threading.Event()

    def __enter__(self) -> Self:
        threading.Thread(target=self._watch, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()

    def worst_stall(self, since: float) -> float:
        """In seconds. A stall that has only just ended counts too."""
        overdue = time.monotonic() - self._last_tick - _TICK
        return max([overdue, *(stall for ended, stall in self._stalls.copy() if ended >= since)])

    def _watch(self) -> None:
        while not self._done.wait(_TICK):
            now = time.monotonic()
            if (stall := now - self._last_tick - _TICK) > _TICK:
                self._stalls.append((now, stall))
            self._last_tick = now


def excuse(stall: float, margin: float, queued: bool = False) -> str:
    """How the host could have caused a miss that takes `margin` seconds of noise; else empty.

    Requests are `queued` if they come on a schedule. On a starved stack no delay is then too long.
    """
    if stall >= margin:
        return f"The host stalled for {ms(stall)}"
    # The scheduler favours a sleeper, so the watch can be on time while the services starve.
    within_reach = queued or _load_per_core() * _DELAY_PER_RIVAL >= margin
    if is_overloaded() and within_reach and _is_still_busy():
        return f"The host is overloaded, with a load average of {os.getloadavg()[0]:.0f}"
    return ""


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def is_overloaded() -> bool:
    return _load_per_core() > _OVERLOAD


def _load_per_core() -> float:
    return os.getloadavg()[0] / (os.cpu_count() or 1)


def _is_still_busy() -> bool:
    """The load average looks back a minute, and so also counts lanes that have ended."""
    return psutil.cpu_times_percent(interval=0.2).idle < _IDLE_PERCENT
