"""Waiting on conditions, never on the clock."""

import time
from collections.abc import Callable
from typing import TypeVar

from .errors import Failure

T = TypeVar("T")


def wait_until(condition: Callable[[], T], seconds: float, longest_pause: float = 0.04) -> T:
    """The first true value of `condition`, or its last one.

    The last look begins after the deadline, so a stall of our own never cuts the time short.
    """
    deadline = time.monotonic() + seconds
    pause = 0.002
    while True:
        expired = time.monotonic() >= deadline
        if (value := condition()) or expired:
            return value
        time.sleep(pause)
        pause = min(pause * 1.5, longest_pause)


def eventually(check: Callable[[], object], seconds: float) -> None:
    """Repeats `check` until it raises no Failure. The last one stands when time is up."""
    last: Failure | None = None

    def passes() -> bool:
        nonlocal last
        try:
            check()
        except Failure as failure:
            last = failure
            return False
        return True

    if not wait_until(passes, seconds):
        assert last
        last.expected += f", within {seconds:g} s"
        last.timed_out = True
        last.margin = None if last.lasting else seconds / 2
        raise last
