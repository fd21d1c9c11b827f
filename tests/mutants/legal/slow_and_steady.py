"""Relays and consumers that take all the time that the rules give them."""

from tests.mutants.catalogue.connections import CANCELLED_WHEN_THE_CALLER_GOES, PAUSE
from tests.mutants.catalogue.consumers import NAME, OLDEST_FIRST
from tests.mutants.catalogue.faults import HANDLE, PENDING_FIRST
from tests.mutants.catalogue.places import (
    CONSUMER,
    OUTBOX,
    PAY_AT_LEDGER,
    PAYMENTS,
    RUNTIME,
    on_error,
)
from tests.mutants.mutant import Edit, Variation, before

VARIATIONS = [
    Variation(
        "outbox-polled-every-2-s",
        "G3/each-* G3/bookings-that-* G3/while-insights-* G9/events-that-* G9/a-crash-between-*"
        " G9/a-consumer-whose-* G9/an-event-that-overtakes-* G9/ledger-books-*"
        " G6/a-backlog-drains-quickly-*",
        Edit(
            OUTBOX, "await asyncio.wait_for(self._news.wait(), timeout=1)", "await asyncio.sleep(2)"
        ),
    ),
    Variation(
        "an-event-arrives-again-and-again",
        "G1/a-deposit-adds-* G4/the-same-seed-*",
        before(OUTBOX, "async with self._redis.pipeline(", "self.last = batch[-1:]"),
        Edit(
            OUTBOX,
            "await asyncio.wait_for(self._news.wait(), timeout=1)",
            "await self._send(getattr(self, 'last', []))\n                await asyncio.sleep(0.3)",
        ),
    ),
    Variation(
        "relay-never-passes-an-open-transaction",
        "G3/bookings-that-* G9/a-crash-between-* G9/ledger-books-*",
        Edit(
            OUTBOX,
            "event text NOT NULL",
            "event text NOT NULL, made xid8 DEFAULT pg_current_xact_id()",
        ),
        Edit(
            OUTBOX,
            OLDEST_FIRST,
            OLDEST_FIRST.replace(
                "ORDER", "WHERE made < pg_snapshot_xmin(pg_current_snapshot()) ORDER"
            ),
        ),
    ),
    Variation(
        "pending-entries-claimed-after-4-idle-seconds",
        "G9/a-consumer-* G9/a-crash-between-* G9/killing-insights-* G9/a-short-schedule-*",
        Edit(CONSUMER, NAME, "self._group, str(os.getpid()), {"),
        Edit(
            CONSUMER,
            PENDING_FIRST,
            "(await self._redis.xautoclaim(events.STREAM, self._group, str(os.getpid()), 4000))[1]"
            ' or await self._read(">")',
        ),
    ),
    Variation(
        "consumer-handles-52-events-a-second",
        "G3/a-consumer-* G9/events-that-* G9/a-consumer-that-dies-* G9/an-unreadable-*",
        before(
            CONSUMER,
            HANDLE,
            "self.due = max(getattr(self, 'due', 0) + 1 / 52, time.monotonic() - 0.1)\n"
            "await asyncio.sleep(self.due - time.monotonic())",
        ),
    ),
    Variation(
        "background-work-backs-off-up-to-4-s",
        "G3/a-running-* G9/a-consumer-whose-* G9/a-consumer-applies-* G9/ledger-books-*"
        " G9/the-services-come-back-to-redis-*",
        Edit(RUNTIME, 'last_problem = ""', 'last_problem, pause, failed_at = "", 0, 0'),
        Edit(
            RUNTIME,
            PAUSE,
            "pause = min(pause * 2, 4) if time.time() - failed_at < pause + 2 else 0.25\n"
            "                    failed_at = time.time()\n"
            "                    await asyncio.sleep(pause)",
        ),
    ),
    Variation(
        "gateway-sends-a-keyed-payment-again",
        "G9/the-gateway-neither-* G9/killing-ledger-*",
        on_error(
            PAYMENTS, PAY_AT_LEDGER, PAY_AT_LEDGER, "key and code == 'dependency_unavailable'"
        ),
    ),
    Variation(
        "booking-cancelled-when-its-caller-hangs-up",
        "G9/payments-leave-* G9/the-gateway-neither-*",
        CANCELLED_WHEN_THE_CALLER_GOES,
    ),
]
