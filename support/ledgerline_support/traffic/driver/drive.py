"""The open-model load driver: arrivals follow a schedule, whatever the target does."""

import functools
import importlib
import math
import threading
import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from .calls import Call, Reply
from .result import LATE_AFTER, LoadResult
from .schedule import Schedule

if TYPE_CHECKING:
    from .sender import Sender

__all__ = ["LATE_AFTER", "MAX_IN_FLIGHT", "Call", "LoadResult", "Reply", "drive"]

MAX_IN_FLIGHT = 2048

# Arrivals closer together than this are sent together, which saves waking for each.
SHORTEST_WAIT = 0.001
# How long `stop` can go unnoticed.
LONGEST_WAIT = 0.05


def drive(
    calls: Iterator[Call],
    *,
    rate: float,
    seconds: float,
    warmup: float = 0,
    timeout: float = 8,
    on_reply: Callable[[Call, Reply], None] | None = None,
    stop: threading.Event | None = None,
) -> LoadResult:
    """Sends `rate` calls a second for `warmup + seconds`, then waits for those in flight.

    A call has `timeout` seconds from its send to the end of its body. An arrival that finds
    `MAX_IN_FLIGHT` calls in flight is dropped, and takes nothing from `calls`. Setting `stop` ends
    the schedule early.

    `on_reply` sees every sent call, warm-up included. It and `calls` run on one thread of the
    driver's own, so time spent in them makes arrivals late. An exception from either ends the run
    and is raised here, as is a ValueError if `calls` runs out.
    """
    # Imported here, so that commands that send no load do not pay for the HTTP library.
    _import_http_library()
    from .sender import Sender

    if not 0 < timeout < math.inf:
        raise ValueError(f"timeout must be positive and finite; got {timeout}")
    schedule = Schedule.even(rate, seconds, warmup)
    sender = Sender(
        calls,
        schedule,
        timeout=timeout,
        max_in_flight=MAX_IN_FLIGHT,
        on_reply=on_reply,
        stop=stop or threading.Event(),
    )
    try:
        _keep_time(sender, schedule)
    except BaseException:
        sender.abort()
        sender.over.wait(1)
        raise
    if sender.error is not None:
        raise sender.error
    return sender.result


@functools.cache
def _import_http_library() -> None:
    """pyreqwest 0.15 can crash the process once the thread that first imported it has ended."""
    imported = threading.Event()

    def import_and_stay() -> None:
        try:
            importlib.import_module("pyreqwest")
        finally:
            imported.set()
        threading.Event().wait()

    threading.Thread(target=import_and_stay, name="pyreqwest-importer", daemon=True).start()
    imported.wait()


def _keep_time(sender: "Sender", schedule: Schedule) -> None:
    # The event loop's own timers count whole milliseconds, which would show in every latency.
    origin = sender.start()
    while True:
        elapsed = time.monotonic() - origin
        due = schedule.due_after(elapsed)
        sender.wake()
        wait = due / schedule.rate - elapsed if due < schedule.total else LONGEST_WAIT
        if sender.over.wait(min(max(wait, SHORTEST_WAIT), LONGEST_WAIT)):
            return
