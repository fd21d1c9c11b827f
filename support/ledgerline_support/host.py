"""Evidence that the host, and not the judged stack, was slow."""

import threading
import time
from typing import Self

_TICK = 0.01


class HostWatch:
    """A thread that only sleeps. However late it wakes, the suite's other work was as late."""

    def __init__(self) -> None:
        self._worst = 0.0
        self._last_tick = time.monotonic()
        self._done = threading.Event()

    def __enter__(self) -> Self:
        threading.Thread(target=self._watch, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()

    def reset(self) -> None:
        self._worst = 0.0

    def worst_stall(self) -> float:
        """In seconds, since the last reset. A stall that has only just ended counts too."""
        overdue = time.monotonic() - self._last_tick - _TICK
        return max(overdue, self._worst)

    def _watch(self) -> None:
        while not self._done.wait(_TICK):
            self._worst = self.worst_stall()
            self._last_tick = time.monotonic()
