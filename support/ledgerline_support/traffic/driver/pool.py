"""The load driver's connections, and the bounds that hold for all of them together."""

import asyncio
from collections import defaultdict, deque
from collections.abc import Callable
from time import monotonic

from ledgerline_support.client.connection import Connection
from ledgerline_support.client.messages import Origin, request_head

from .calls import Call

# Each unfinished answer may hold this much, and all draw on one allowance for the rest. So large
# answers cannot crowd out ordinary ones.
_OWN_BYTES = 32 * 1024
_SHARED_BYTES = 64 * 1024 * 1024
CROWDED_OUT = "a large answer, while others held the 64 MiB that the driver has for them"


class Flight(Connection):
    """A pooled connection, and the call that it carries or last carried."""

    call: Call
    number: int
    # When the call was sent or, once it is answered, when the connection fell idle.
    since: float

    def __init__(self, pool: "Pool", idle: "deque[Flight]") -> None:
        super().__init__()
        self._pool = pool
        self._idle = idle
        self._received = 0
        self.opening: asyncio.Task[None] | None = None

    def answered(self) -> None:
        self._land("")
        if not self.closed:
            self._idle.append(self)

    def failed(self, problem: str) -> None:
        if self.opening:
            self.opening.cancel()
        self._land(problem)

    def unfinished(self, received: int) -> None:
        borrowed = self._borrowed()
        self._received += received
        self._pool.lent_bytes += self._borrowed() - borrowed
        if self._borrowed() and self._pool.lent_bytes > _SHARED_BYTES:
            self.fail(CROWDED_OUT)

    def _borrowed(self) -> int:
        return max(self._received - _OWN_BYTES, 0)

    def _land(self, problem: str) -> None:
        pool, now = self._pool, monotonic()
        del pool.in_flight[self]
        if self._received:
            pool.lent_bytes -= self._borrowed()
            self._received = 0
        pool.on_end(self, problem, now)
        self.since = now


class Pool:
    """There is no task and no timer for each call: they would cost more than the call itself."""

    def __init__(
        self, timeout: float, keep_alive: float, on_end: Callable[[Flight, str, float], None]
    ) -> None:
        """`on_end` gets each call's flight, its problem if it had one, and the time."""
        self.on_end = on_end
        # In the order of sending, which is that of the deadlines.
        self.in_flight: dict[Flight, None] = {}
        self.lent_bytes = 0
        self._timeout = timeout
        self._keep_alive = keep_alive
        self._idle: defaultdict[Origin, deque[Flight]] = defaultdict(deque)

    def send(self, call: Call, number: int, now: float) -> None:
        """A malformed call raises ValueError."""
        method, url, body, headers = call
        body = body or b""
        origin, head = request_head(method, url, headers, len(body))
        idle = self._idle[origin]
        while idle:
            flight = idle.pop()
            if now - flight.since < self._keep_alive and flight.send_next(head + body):
                break
            flight.close()
        else:
            flight = Flight(self, idle)
            flight.opening = asyncio.create_task(flight.open(origin, head + body))
        flight.call, flight.number, flight.since = call, number, now
        self.in_flight[flight] = None

    def enforce_deadlines(self, now: float) -> None:
        while (
            self.in_flight and now - (oldest := next(iter(self.in_flight))).since >= self._timeout
        ):
            oldest.time_out(self._timeout)
        for idle in self._idle.values():
            while idle and now - idle[0].since >= self._keep_alive:
                idle.popleft().close()

    def close(self) -> None:
        for flights in (self.in_flight, *self._idle.values()):
            for flight in flights:
                flight.close()
