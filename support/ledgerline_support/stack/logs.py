"""The output of one process or container, of which only the latest part is kept."""

import threading
import time
from collections.abc import Callable, Iterable

from ledgerline_support.common.errors import Failure
from ledgerline_support.common.text import shorten

KEPT_BYTES = 16 * 2**20
_TAIL_BYTES = 64 * 2**10
# Filling all that is kept within this many seconds is a flood.
_FLOOD_SECONDS = 4
# A writer that is faster than this is held back, so that it cannot take a core from the suite.
_BYTES_PER_SECOND = 64 * 2**20


class Log:
    def __init__(self, name: str) -> None:
        self._name = name
        self._kept = bytearray()
        self._lock = threading.Lock()
        self._follower: threading.Thread | None = None
        self._last_turnover = time.monotonic()
        self._flooded = False
        # How many bytes were ever written. A value of it marks a place in the log.
        self.position = 0
        self.echo: Callable[[bytes], None] | None = None

    def follow(self, chunks: Iterable[bytes]) -> None:
        def pump() -> None:
            for chunk in chunks:
                self.add(chunk)
                if len(chunk) > 4096:
                    time.sleep(len(chunk) / _BYTES_PER_SECOND)

        self._follower = threading.Thread(target=pump, daemon=True)
        self._follower.start()

    def settle(self) -> None:
        """Waits for the last words of a writer that has ended."""
        if self._follower:
            self._follower.join(timeout=1)

    def add(self, chunk: bytes) -> None:
        with self._lock:
            self._kept += chunk
            del self._kept[:-KEPT_BYTES]
            if (self.position + len(chunk)) // KEPT_BYTES > self.position // KEPT_BYTES:
                self._flooded |= time.monotonic() - self._last_turnover < _FLOOD_SECONDS
                self._last_turnover = time.monotonic()
            self.position += len(chunk)
        if self.echo:
            self.echo(chunk)

    def forget(self, before: int) -> None:
        """Frees what was written before that position, but for the last words."""
        with self._lock:
            del self._kept[: -max(self.position - before, _TAIL_BYTES)]

    def text(self, since: int | None = None) -> str:
        """All that was written after the position `since`, or else all that is kept."""
        with self._lock:
            start = 0 if since is None else len(self._kept) - (self.position - since)
            if start < 0:
                raise self._flood()
            return self._kept[start:].decode(errors="replace")

    def read(self, since: int) -> tuple[bytes, int]:
        """What is still kept of all that was written after `since`, and the position after it."""
        with self._lock:
            start = max(0, len(self._kept) - (self.position - since))
            return bytes(self._kept[start:]), self.position

    def tail(self, lines: int, since: int = 0) -> list[str]:
        with self._lock:
            size = min(self.position - since, len(self._kept), _TAIL_BYTES)
            text = self._kept[len(self._kept) - size :].decode(errors="replace")
        return [shorten(line, 300) for line in text.splitlines()[-lines:]]

    def require_no_flood(self) -> None:
        flooded, self._flooded = self._flooded, False
        if flooded:
            raise self._flood()

    def _flood(self) -> Failure:
        return Failure(
            f"{self._name} logs less than {KEPT_BYTES // 2**20} MiB in {_FLOOD_SECONDS} s",
            "a flood of log output",
            f"a loop in {self._name} that logs without end",
        )
