"""G9: what is lost, doubled or dragged down when a part goes away."""

from tests.mutants.catalogue.places import (
    BOOKKEEPER,
    CONSUMER,
    DATABASE,
    KEYS,
    OUTBOX,
    PAY_AT_LEDGER,
    PAYMENTS,
    PEERS,
    SCORE_AT_RISK,
    on_error,
    timeout,
)
from tests.mutants.mutant import Edit, Mutant, before

HANDLE = "await self._handle(entry)"
ACK = "await self._redis.xack(events.STREAM, self._group, entry[0])"
PENDING_FIRST = 'await self._pending() or await self._read(">")'
WAKE = "self._relay.wake()"
LOOK_UP = "currency, category_name = await self._look_up(payment)"
NO_DEDUPLICATION = Edit("insights.py", "ON CONFLICT DO NOTHING RETURNING true",
                        "ON CONFLICT (transaction_id) DO UPDATE SET transaction_id = $1 RETURNING true")  # fmt: skip


def payment_needs(call):
    return before(PAYMENTS, SCORE_AT_RISK, f"await self._peers.call(operations.{call})")


def remembered_in_memory(condition, remember):
    """The consumers skip what they think they have seen, and insights relies on that alone."""
    return [
        NO_DEDUPLICATION,
        Edit(CONSUMER, "class Consumer:", "SEEN = {}\nclass Consumer:"),
        Edit(
            CONSUMER,
            "await self._apply(event.booking)",
            f"it = event.booking\n            if {condition}:\n"
            f"                await self._apply(it)\n                {remember}",
        ),
    ]


BREAKER_STAYS_OPEN = [
    before(PAYMENTS, SCORE_AT_RISK, "if hasattr(self, 'broken'):\n    raise self.broken"),
    on_error(PAYMENTS, SCORE_AT_RISK, "self.broken = problem; raise"),
]

# fmt: off
MUTANTS = [
    Mutant("keys-in-memory", "G9/killing-ledger-*",
           Edit(KEYS, "TABLE = \"\"\"", "TABLE = \"\"\"DROP TABLE IF EXISTS ledger_keys;")),
    Mutant("keys-in-an-unlogged-table", "G9/killing-postgres-*",
           Edit(KEYS, "CREATE TABLE", "CREATE UNLOGGED TABLE")),
    Mutant("answer-before-the-commit", "G9/killing-ledger-*",
           Edit(BOOKKEEPER, "async with self._database.connection() as connection, connection.transaction():\n"
                "            booking = await self._book(connection, payment, key, change, category_name)",
                "done = asyncio.Future()\n        async def work():\n"
                "            async with self._database.connection() as connection, connection.transaction():\n"
                "                done.set_result(await self._book(connection, payment, key, change, category_name))\n"
                "                await asyncio.sleep(0.04)\n"
                f"            {WAKE}\n"
                "        self.task = asyncio.create_task(work())\n        booking = await done")),
    Mutant("acknowledged-in-bulk-before-the-work", "G9/killing-insights-* G9/killing-notifier-*",
           Edit(CONSUMER, HANDLE, "asyncio.get_running_loop().call_later("
                "0.3, asyncio.create_task, self._handle(entry))")),
    Mutant("no-outbox", "G9/events-that-redis-missed-*",
           Edit(OUTBOX, "TABLE = \"\"\"", "TABLE = \"\"\"DROP TABLE IF EXISTS ledger_outbox;")),
    Mutant("ack-before-the-work", "G9/a-consumer-that-dies-* G9/a-consumer-whose-*",
           before(CONSUMER, HANDLE, ACK)),
    Mutant("pending-entries-never-read-again", "G9/a-consumer-that-dies-*",
           Edit(CONSUMER, PENDING_FIRST, 'await self._read(">")')),
    Mutant("failed-write-is-dead-lettered", "G9/a-consumer-whose-*",
           Edit(CONSUMER, HANDLE, "await asyncio.gather(self._handle(entry), return_exceptions=True)")),
    Mutant("key-not-passed-to-ledger", "G9/a-payment-whose-reply-*",
           Edit(PAYMENTS, "payment, key=key)", "payment)")),
    Mutant("repeat-counted-again", "G9/an-event-that-arrives-twice-*", NO_DEDUPLICATION),
    Mutant("repeats-remembered-in-memory", "G9/an-event-that-arrives-again-*",
           *remembered_in_memory("it.id not in SEEN", "SEEN[it.id] = True")),
    Mutant("repeats-told-by-highest-seq", "G9/an-event-that-overtakes-*",
           *remembered_in_memory("it.seq > SEEN.get(it.account_id, 0)", "SEEN[it.account_id] = it.seq")),
    Mutant("event-with-an-unknown-key-refused", "G9/an-event-that-overtakes-*",
           Edit("contracts/events.py", "    booking: Booking",
                "    model_config = {'extra': 'forbid'}\n    booking: Booking")),
    Mutant("unreadable-entry-blocks", "G9/an-unreadable-entry-*",
           Edit(CONSUMER, "except ValidationError:", "except KeyError:")),
    Mutant("unreadable-entry-dropped", "G9/an-unreadable-entry-*",
           Edit(CONSUMER, "await self._redis.xadd(events.DEAD_STREAM, dead)", "pass")),
    Mutant("sanctions-fails-open", "G9/with-sanctions-stopped-*",
           Edit(PAYMENTS, "                    raise\n", "                    return False\n")),
    Mutant("sanctions-time-out-fails-open", "G9/with-sanctions-frozen-*",
           timeout("sanctions", 9),
           Edit(PAYMENTS, 'raise ApiError("dependency_timeout", "sanctions took too long.") from None',
                "return False")),
    Mutant("risk-fails-open", "G9/with-risk-*",
           on_error(PAYMENTS, SCORE_AT_RISK, PAY_AT_LEDGER)),
    Mutant("risk-waited-for-too-long", "G9/with-risk-frozen-*", timeout("risk", 4)),
    Mutant("time-out-reported-as-503", "G9/with-risk-frozen-*",
           Edit(PEERS, '"dependency_timeout"', '"dependency_unavailable"')),
    Mutant("risk-given-one-second", "G9/sanctions-and-risk-*", timeout("risk", 1)),
    Mutant("sanctions-given-one-second", "G9/sanctions-and-risk-*", timeout("sanctions", 1)),
    Mutant("breaker-never-closes", "G9/with-risk-stopped-*", *BREAKER_STAYS_OPEN),
    Mutant("breaker-never-closes-under-kills", "G9/a-hundred-kills-*", *BREAKER_STAYS_OPEN),
    Mutant("every-payment-asks-fx", "G9/with-fx-*",
           before(BOOKKEEPER, LOOK_UP, "await self._peers.call(operations.FX_RATES)")),
    Mutant("rate-of-one-without-fx", "G9/with-fx-stopped-*",
           on_error(BOOKKEEPER, "rates = await self._peers.call(operations.FX_RATES)",
                    "return Decimal(1)")),
    Mutant("payments-need-insights", "G9/with-insights-*", payment_needs("HEALTH['insights']")),
    Mutant("payments-need-notifier", "G9/with-notifier-*", payment_needs("HEALTH['notifier']")),
    Mutant("refused-connection-is-500", "G9/with-ledger-stopped-*",
           Edit(PEERS, "except aiohttp.ClientError:", "except aiohttp.ClientPayloadError:"), throws=True),
    Mutant("gateway-retries-ledger", "G9/with-ledger-frozen-*",
           timeout("ledger", 1),
           on_error(PAYMENTS, PAY_AT_LEDGER, PAY_AT_LEDGER, "code == 'dependency_timeout'")),
    Mutant("no-time-out-for-ledger", "G9/with-ledger-frozen-* G9/with-postgres-frozen-*",
           timeout("ledger", 60), Edit(DATABASE, "asyncio.timeout(_PATIENCE)", "asyncio.timeout(None)")),
    Mutant("database-outage-is-500", "G9/with-postgres-stopped-*",
           Edit(DATABASE, "except _GONE as error:", "except KeyError as error:"), throws=True),
    Mutant("rates-need-redis", "G9/with-redis-*",
           Edit("fx.py", "            return await self._read()\n",
                "            from .common.errors import ApiError\n"
                "            raise ApiError('dependency_unavailable', 'No cache.')\n")),
    Mutant("booking-waits-a-second-for-redis", "G9/with-redis-frozen-*",
           before(BOOKKEEPER, WAKE,
                  "await asyncio.gather(self._relay._redis.ping(), return_exceptions=True)")),
    Mutant("ledger-asks-the-gateway", "G9/with-the-gateway-*",
           timeout("gateway", 1),
           before(BOOKKEEPER, LOOK_UP, "await self._peers.call(operations.GET_CHAOS)")),
]
# fmt: on
