"""Waiting on conditions, never on the clock."""

import time
from collections import Counter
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


class Patience:
    """Shortens a wait that has run out in several scenarios running.

    Something dead then costs a few time-outs, not fifty. One success restores the full time.
    """

    STRIKES = 3
    SHORT = 0.5

    def __init__(self) -> None:
        self._strikes: Counter[str] = Counter()

    def allow(self, awaited: str, seconds: float) -> float:
        return self.SHORT if self._strikes[awaited] >= self.STRIKES else seconds

    def ran_out(self, awaited: str) -> None:
        self._strikes[awaited] += 1

    def came(self, awaited: str) -> None:
        self._strikes.pop(awaited, None)

    def eventually(self, awaited: str, check: Callable[[], object], seconds: float) -> None:
        """Repeats `check` until it raises no Failure. The last one stands when time is up."""
        allowed = self.allow(awaited, seconds)
        last: Failure | None = None

        def passes() -> bool:
            nonlocal last
            try:
                check()
            except Failure as failure:
                last = failure
                return False
            return True

        if wait_until(passes, allowed):
            self.came(awaited)
            return
        assert last
        last.expected += f", within {seconds:g} s"
        if allowed < seconds:
            last.seen += f" (after {allowed:g} s, since earlier scenarios waited in vain)"
        last.awaited, last.margin = awaited, seconds / 2
        raise last
