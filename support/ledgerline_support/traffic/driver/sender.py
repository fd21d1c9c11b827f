"""Sends the arrivals that are due, on an event loop, and tallies what happens to them."""

import asyncio
import contextlib
import os
import resource
import sys
import threading
from collections.abc import Callable, Iterator
from time import monotonic

import uvloop

from .calls import Call, Reply
from .exchange import exchange, open_client
from .result import LATE_AFTER, LoadResult
from .schedule import Schedule

# After a pause, the backlog goes out in batches, so that replies can free connections in between.
BATCH = 32

# From this many calls a second, throughput matters more than how promptly the thread wakes.
HIGH_RATE = 10_000


class Sender:
    """Runs on a thread of its own from `start` until `over` is set.

    Public methods are for the thread that keeps time. The rest runs on the loop, as do `calls`
    and `on_reply`, so none of them needs a lock.
    """

    def __init__(
        self,
        calls: Iterator[Call],
        schedule: Schedule,
        *,
        timeout: float,
        max_in_flight: int,
        on_reply: Callable[[Call, Reply], None] | None,
        stop: threading.Event,
    ) -> None:
        self.result = LoadResult()
        self.error: BaseException | None = None
        self.over = threading.Event()
        self._calls = calls
        self._schedule = schedule
        self._timeout = timeout
        self._max_in_flight = _make_room_for_sockets(max_in_flight)
        self._on_reply = on_reply
        self._stop = stop
        self._client = open_client(timeout)
        self._loop = uvloop.new_event_loop()
        self._wake = asyncio.Event()
        self._in_flight: dict[int, asyncio.Task[None]] = {}
        self._draining = False
        self._aborted = False
        self._ready = threading.Event()
        self._origin = 0.0
        self._next = 0

    def start(self) -> float:
        """Returns the time at which the first arrival is due."""
        threading.Thread(target=self._run, name="load-driver", daemon=True).start()
        self._ready.wait()
        return self._origin

    def wake(self) -> None:
        with contextlib.suppress(RuntimeError):  # The loop has closed: the run is over.
            self._loop.call_soon_threadsafe(self._wake.set)

    def abort(self) -> None:
        """Ends the run without waiting for the calls in flight."""
        self._aborted = True
        self.wake()

    def _run(self) -> None:
        try:
            if self._schedule.rate >= HIGH_RATE:
                _stop_preempting()
            with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
                runner.run(self._follow_schedule())
        except BaseException as error:
            self.error = self.error or error
        finally:
            self._ready.set()
            self.over.set()

    async def _follow_schedule(self) -> None:
        async with self._client:
            self._origin = monotonic()
            self._ready.set()
            try:
                while not self._aborted and not self._stop.is_set() and self._send_due():
                    await self._wake.wait()
                    self._wake.clear()
                self._draining = True
                while not self._aborted and self._in_flight:
                    await self._wake.wait()
                    self._wake.clear()
            finally:
                self._aborted = True  # Or a cancelled call would hide the error that ended the run.
                for task in self._in_flight.values():
                    task.cancel()
                await asyncio.gather(*self._in_flight.values(), return_exceptions=True)

    def _send_due(self) -> bool:
        """Returns whether arrivals remain."""
        schedule, in_flight = self._schedule, self._in_flight
        due = schedule.due_after(monotonic() - self._origin)
        room = self._max_in_flight - len(in_flight)
        for index in range(self._next, min(due, self._next + min(room, BATCH))):
            call = next(self._calls, None)
            if call is None:
                raise ValueError(f"the calls ran out after {index} of {schedule.total} arrivals")
            in_flight[index] = self._loop.create_task(self._send(call, index))
            self._next = index + 1
        if not room:
            dropped = max(due - max(self._next, schedule.first_measured), 0)
            self.result.planned += dropped
            self.result.dropped += dropped
            self._next = due
        if self._next < due:
            self._loop.call_soon(self._wake.set)
        return self._next < schedule.total

    async def _send(self, call: Call, index: int) -> None:
        try:
            planned = self._origin + index / self._schedule.rate
            lateness = monotonic() - planned
            reply = await exchange(self._client, call, planned, self._timeout)
            if index >= self._schedule.first_measured:
                self._tally(reply, lateness)
            if self._on_reply is not None and not self._aborted:
                self._on_reply(call, reply)
        except BaseException as error:
            if not self._aborted:
                self.error = self.error or error
                self.abort()
        finally:
            del self._in_flight[index]
            if self._draining and not self._in_flight:
                self._wake.set()

    def _tally(self, reply: Reply, lateness: float) -> None:
        result = self.result
        result.planned += 1
        result.sent += 1
        result.statuses[reply.status] += 1
        result.latencies.append(reply.finished - reply.planned)
        if lateness > LATE_AFTER:
            result.late += 1
        if lateness > result.worst_lateness:
            result.worst_lateness = lateness


def _stop_preempting() -> None:
    """Keeps this thread from interrupting the HTTP library's own thread at every reply."""
    if sys.platform == "linux":
        with contextlib.suppress(OSError):  # Some sandboxes forbid it, which only costs speed.
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


def _make_room_for_sockets(wanted: int) -> int:
    """How many calls may be in flight while half of the process's file limit is left to others.

    Running out of files would look like a target that takes no connections.
    """
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY or soft >= 2 * wanted:
        return wanted
    soft = 2 * wanted if hard == resource.RLIM_INFINITY else min(2 * wanted, hard)
    resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))
    return soft // 2
