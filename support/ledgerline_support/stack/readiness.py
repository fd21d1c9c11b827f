"""Waits for parts to start, and gives up early on one that plainly never will."""

import math
import time
from collections.abc import Callable

import psutil

from ledgerline_contracts import deadlines
from ledgerline_support.client.http import REFUSED
from ledgerline_support.common.errors import CannotRun, Failure
from ledgerline_support.common.waiting import wait_until

from .connections import STORE_ERRORS
from .parts import Part, last_words

# A compiler or a JVM may work for long. What neither works nor gets ready for a while is stuck.
_WATCH_SECONDS = 4


def await_ready(parts: list[Part], probe: Callable[[str], None]) -> None:
    """Returns once `probe` has passed for each part."""
    waiting = list(parts)
    trouble = ""
    checked_at, cpu_before = time.monotonic(), -math.inf

    def all_ready() -> bool:
        nonlocal trouble, checked_at, cpu_before
        # One at a time: asking all of them would take the CPU that they need to start.
        while waiting and not (trouble := _trouble(waiting[0], probe)):
            waiting.pop(0)
            checked_at, cpu_before = time.monotonic(), -math.inf
        for part in waiting:
            if (code := part.exit_code()) is not None:
                raise CannotRun(last_words(part, f"exited with {code}"))
        if waiting and time.monotonic() - checked_at > _WATCH_SECONDS:
            cpu = waiting[0].cpu_seconds()
            if _idle(cpu - cpu_before):
                raise CannotRun(last_words(waiting[0], f"sits idle and is not ready ({trouble})"))
            checked_at, cpu_before = time.monotonic(), cpu
        return not waiting

    if not wait_until(all_ready, deadlines.START, longest_pause=0.025):
        what = f"was not ready within {deadlines.START:g} s ({trouble})"
        raise CannotRun(last_words(waiting[0], what))


def _idle(cpu_seconds: float) -> bool:
    # On a saturated host, little CPU may be all that a hard-working process can get.
    saturated = psutil.cpu_percent() > 90
    return cpu_seconds < (0.005 if saturated else 0.4)


def _trouble(part: Part, probe: Callable[[str], None]) -> str:
    try:
        probe(part.name)
    except Failure as failure:
        if failure.seen == REFUSED:
            return "nothing listens on its HOST and PORT"
        return f"expected: {failure.expected}; seen: {failure.seen}"
    except STORE_ERRORS as error:
        return str(error).partition("\n")[0]
    return ""
