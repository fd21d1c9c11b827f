"""Sends the arrivals that are due, on an event loop, and tallies what happens to them."""

import asyncio
import contextlib
import resource
import threading
from collections.abc import Callable, Iterator
from time import monotonic

import uvloop

from ledgerline_support.client.messages import Headers

from .calls import Call, Reply
from .pool import Flight, Pool
from .result import LoadResult
from .schedule import Schedule

# After a pause, the backlog goes out in batches, so that replies can free connections in between.
BATCH = 32
# Arrivals closer together than this are sent together, which saves waking for each.
SHORTEST_WAIT = 0.001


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
        keep_alive: float,
        max_in_flight: int,
        on_reply: Callable[[Call, Reply], None] | None,
        stop: threading.Event,
    ) -> None:
        self.result = LoadResult()
        self.error: BaseException | None = None
        self.over = threading.Event()
        # With an arrival in every wait, the loop's coarse timer is enough, and is much cheaper.
        self.wakes_itself = schedule.rate * SHORTEST_WAIT >= 1
        self._calls = calls
        self._schedule = schedule
        self._max_in_flight = _make_room_for_sockets(max_in_flight)
        self._on_reply = on_reply
        self._stop = stop
        self._pool = Pool(timeout, keep_alive, self._record)
        self._loop = uvloop.new_event_loop()
        self._ended = asyncio.Event()
        self._draining = False
        self._catching_up = False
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
            self._loop.call_soon_threadsafe(self._tick)

    def abort(self) -> None:
        """Ends the run without waiting for the calls in flight."""
        self._aborted = True
        self.wake()

    def _run(self) -> None:
        try:
            with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
                runner.run(self._follow_schedule())
        except BaseException as error:
            self.error = self.error or error
        finally:
            self._ready.set()
            self.over.set()

    async def _follow_schedule(self) -> None:
        self._origin = monotonic()
        self._ready.set()
        if self.wakes_itself:
            self._beat()
        try:
            await self._ended.wait()
        finally:
            self._pool.close()

    def _beat(self) -> None:
        self._loop.call_later(SHORTEST_WAIT, self._beat)
        self._tick()

    def _tick(self) -> None:
        if not self._catching_up and not self._ended.is_set():
            self._advance()

    def _advance(self) -> None:
        self._catching_up = False
        try:
            self._pool.enforce_deadlines(monotonic())
            if not (self._aborted or self._draining or self._stop.is_set()):
                self._send_due()
        except BaseException as error:
            self._give_up(error)
        self._draining |= self._stop.is_set() or self._next == self._schedule.total
        if self._aborted or (self._draining and not self._pool.in_flight):
            self._ended.set()

    def _send_due(self) -> None:
        schedule, calls, send = self._schedule, self._calls, self._pool.send
        due = schedule.due_after(monotonic() - self._origin)
        room = self._max_in_flight - len(self._pool.in_flight)
        for number in range(self._next, min(due, self._next + min(room, BATCH))):
            call = next(calls, None)
            if call is None:
                raise ValueError(f"the calls ran out after {number} of {schedule.total} arrivals")
            send(call, number, monotonic())
            self._next = number + 1
        if not room:
            self.result.dropped += max(due - max(self._next, schedule.first_measured), 0)
            self._next = due
        if self._next < due:
            self._catching_up = True
            self._loop.call_soon(self._advance)

    def _record(self, flight: Flight, problem: str, now: float) -> None:
        planned = self._origin + flight.number / self._schedule.rate
        if flight.number >= self._schedule.first_measured:
            self.result.count(
                0 if problem else flight.status, flight.since - planned, now - planned
            )
        if self._on_reply is not None and not self._aborted:
            if problem:
                reply = Reply(0, b"", "", problem, planned, now)
            else:
                content_type = Headers(flight.fields).get("content-type", "")
                reply = Reply(flight.status, bytes(flight.body), content_type, "", planned, now)
            try:
                self._on_reply(flight.call, reply)
            except BaseException as error:
                self._give_up(error)
        if self._draining and not self._pool.in_flight:
            self._ended.set()

    def _give_up(self, error: BaseException) -> None:
        self.error = self.error or error
        self.abort()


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
