"""The open-model load driver: arrivals follow a schedule, whatever the target does."""

import math
import threading
import time
from collections.abc import Callable, Iterator

from .calls import Call, Reply
from .result import LATE_AFTER, LoadResult
from .schedule import Schedule
from .sender import SHORTEST_WAIT, Sender

__all__ = ["LATE_AFTER", "MAX_IN_FLIGHT", "Call", "LoadResult", "Reply", "drive"]

MAX_IN_FLIGHT = 2048
# Some servers close an idle connection after 2 s, and a call racing that close would fail.
KEEP_ALIVE = 1.0

# How long `stop`, or a call's deadline, can go unnoticed.
LONGEST_WAIT = 0.05


def drive(
    calls: Iterator[Call],
    *,
    rate: float,
    seconds: float,
    warmup: float = 0,
    timeout: float = 8,
    keep_alive: float = KEEP_ALIVE,
    on_reply: Callable[[Call, Reply], None] | None = None,
    stop: threading.Event | None = None,
) -> LoadResult:
    """Sends `rate` calls a second for `warmup + seconds`, then waits for those in flight.

    A call has `timeout` seconds from its send to the end of its body. An arrival that finds
    `MAX_IN_FLIGHT` calls in flight is dropped, and takes nothing from `calls`. Setting `stop` ends
    the schedule early. A connection is reused if it has been idle for under `keep_alive` seconds.

    `on_reply` sees every sent call, warm-up included. It and `calls` run on one thread of the
    driver's own, so time spent in them makes arrivals late. An exception from either ends the run
    and is raised here, as is a ValueError if `calls` runs out.
    """
    if not 0 < timeout < math.inf:
        raise ValueError(f"timeout must be positive and finite; got {timeout}")
    schedule = Schedule.even(rate, seconds, warmup)
    sender = Sender(
        calls,
        schedule,
        timeout=timeout,
        keep_alive=keep_alive,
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


def _keep_time(sender: Sender, schedule: Schedule) -> None:
    # The event loop's own timers count whole milliseconds, which would show in every latency.
    origin = sender.start()
    while True:
        elapsed = time.monotonic() - origin
        due = schedule.due_after(elapsed)
        sender.wake()
        needed = due < schedule.total and not sender.wakes_itself
        wait = due / schedule.rate - elapsed if needed else LONGEST_WAIT
        if sender.over.wait(min(max(wait, SHORTEST_WAIT), LONGEST_WAIT)):
            return
