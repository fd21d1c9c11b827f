"""G3 and G9: bugs that people write in outbox relays and stream consumers."""

from tests.mutants.catalogue.faults import ACK, HANDLE, NO_DEDUPLICATION, PENDING_FIRST
from tests.mutants.catalogue.places import CONSUMER, OUTBOX
from tests.mutants.mutant import Edit, Mutant, before

APPLY = "await self._apply(event.booking)"
CREATE_GROUP = "await self._create_group()"
PUBLISH = "pipeline.xadd(events.STREAM, {events.EVENT_FIELD: event}"
SET_ASIDE = "await self._redis.xadd(events.DEAD_STREAM, dead)"
OLDEST_FIRST = '"SELECT id, event FROM ledger_outbox ORDER BY id LIMIT $1", _BATCH'
NAME = "self._group, self._group, {"

TRIMS = "G3/the-stream-is-never-*"
MISSED = "G9/events-that-redis-missed-*"
GAP = "G9/a-crash-between-*"
DIES = "G9/a-consumer-that-dies-*"
CUT = "G9/a-consumer-whose-*"
LINKS = "G9/a-consumer-applies-*"


def instead_of_apply(code):
    return Edit(CONSUMER, APPLY, "\n            ".join(code.splitlines()))


def gives_up_after(attempts):
    return instead_of_apply(
        f"for attempt in range({attempts}):\n"
        f"    if not (await asyncio.gather({APPLY[6:]}, return_exceptions=True))[0]:\n"
        "        break"
    )


def two_commits(*statements, insist=False):
    """Insights runs these in turn. With `insist`, only a crash can come between them."""
    code = (
        "seen = 'INSERT INTO insights_applied VALUES ($1)', booking.id\n"
        "total = ('INSERT INTO insights_totals AS t VALUES ($1, $2, $3, 1, $4) ON CONFLICT'\n"
        "    ' (account_id, kind, category_id) DO UPDATE SET count = t.count + 1,'\n"
        "    ' total_minor = t.total_minor + $4', booking.account_id, booking.kind,\n"
        "    booking.category_id, abs(booking.booked_minor))\n"
        "async with database.connection() as connection:\n"
        "    if await connection.fetchval(\n"
        "            'SELECT true FROM insights_applied WHERE transaction_id = $1', booking.id):\n"
        "        return\n"
        f"for statement in {', '.join(statements)}:\n"
        "    while True:\n"
        "        try:\n"
        "            async with database.connection() as connection:\n"
        "                await connection.execute(*statement)\n"
        "            break\n"
        "        except Exception:\n"
        f"            if not {insist}: raise\n"
        "            await asyncio.sleep(0.05)\n"
        "return"
    )
    return before("insights.py", "if slow := runtime.chaos", code)


def pending_read(when):
    """The consumer looks at its pending entries only while `when` holds."""
    return Edit(CONSUMER, PENDING_FIRST, f'({when}) and await self._read("0") or await self._read(">")')  # fmt: skip


# fmt: off
MUTANTS = [
    Mutant("stream-capped-at-500", f"{TRIMS} {MISSED}",
           Edit(OUTBOX, PUBLISH, f"{PUBLISH}, maxlen=500, approximate=False"), breaks="event.never-trimmed"),
    Mutant("stream-capped-at-about-a-million", TRIMS,
           Edit(OUTBOX, PUBLISH, f"{PUBLISH}, maxlen=1_000_000"), breaks="event.never-trimmed"),
    Mutant("stream-keeps-a-week", TRIMS,
           Edit(OUTBOX, PUBLISH, f"{PUBLISH}, minid=int(time.time() - 604_800) * 1000"), breaks="event.never-trimmed"),
    Mutant("stream-expires", TRIMS,
           before(OUTBOX, "await pipeline.execute()", "pipeline.expire(events.STREAM, 86_400)"), breaks="event.never-trimmed"),
    Mutant("consumer-trims-every-hundredth-time", TRIMS,
           before(CONSUMER, ACK, "self.n = getattr(self, 'n', 0) + 1\n"
                  "if self.n % 100 == 0: await self._redis.xtrim(events.STREAM, 100_000)"), breaks="event.never-trimmed"),
    Mutant("consumer-deletes-what-both-have-read", TRIMS,
           before(CONSUMER, ACK, "self.done = [*getattr(self, 'done', []), entry[0]]\n"
                  "if len(self.done) > 105: await self._redis.xdel(events.STREAM, self.done.pop(0))"), breaks="event.never-trimmed"),
    Mutant("stream-trimmed-every-hour", "G3/nor-is-the-stream-*",
           before(OUTBOX, "self._news.clear()", "if time.time() > getattr(self, 'due', 0):\n"
                  "    self.due = time.time() + 3600\n    await self._redis.xtrim(events.STREAM, 100_000)"), breaks="event.never-trimmed"),
    Mutant("unreadable-entry-deleted", "G9/an-unreadable-entry-*",
           Edit(CONSUMER, SET_ASIDE, f"{SET_ASIDE}\n            if self._group == 'notifier': await self._redis.xdel(events.STREAM, entry_id)"),
           breaks="event.never-trimmed"),

    Mutant("relay-reads-on-from-its-highest-id", "G3/bookings-that-commit-*",
           Edit(OUTBOX, OLDEST_FIRST, '"SELECT id, event FROM ledger_outbox WHERE id > $2 ORDER BY id LIMIT $1",'
                ' _BATCH, getattr(self, "last", 0)'),
           before(OUTBOX, "if len(rows) < _BATCH", "if rows: self.last = rows[-1]['id']"), breaks="event.published"),
    Mutant("relay-sends-one-batch-for-each-wake", MISSED,
           Edit(OUTBOX, "if len(rows) < _BATCH:", "if True:"), Edit(OUTBOX, "timeout=1)", "timeout=None)"),
           Edit(OUTBOX, "_BATCH = 200", "_BATCH = 500"), breaks="event.durable"),
    Mutant("relay-deletes-more-than-it-sent", MISSED,
           before(OUTBOX, "await self._send(", "if len(rows) == _BATCH:\n"
                  "    await self._redis.ping()\n    await connection.execute('DELETE FROM ledger_outbox')"), breaks="event.durable"),
    Mutant("relay-ignores-errors-in-a-pipeline", "G9/ledger-books-once-*",
           Edit(OUTBOX, "await pipeline.execute()", "await self._redis.ping()\n"
                "            await asyncio.gather(pipeline.execute(), return_exceptions=True)"), breaks="event.published"),
    Mutant("ledger-announces-its-bookings-in-words-too", "G3/each-booking-reaches-*",
           before(OUTBOX, PUBLISH, "pipeline.xadd(events.STREAM, {'note': 'a booking follows'})"), breaks="event.nothing-else"),
    Mutant("relay-takes-eight-seconds", "G3/each-booking-reaches-*",
           before(OUTBOX, "await self._send(", "await asyncio.sleep(8)"), breaks="event.current"),

    Mutant("consumer-pauses-30-ms-an-event", "G3/a-consumer-handles-50-*",
           before(CONSUMER, HANDLE, "await asyncio.sleep(0.03)"), breaks="consumer.rate"),
    Mutant("consumer-pauses-after-each-batch-of-ten", "G3/a-consumer-handles-50-*",
           Edit(CONSUMER, "count=100", "count=10"),
           before(CONSUMER, "return streams[0][1]", "if streams and len(streams[0][1]) == 10: await asyncio.sleep(0.3)"), breaks="consumer.rate"),
    Mutant("consumer-polls-each-second", "G3/an-idle-consumer-*",
           Edit(CONSUMER, ", block=500", ""),
           before(CONSUMER, "return streams[0][1]", "if position == '>' and not streams: await asyncio.sleep(1)"), breaks="consumer.pickup"),
    Mutant("group-created-only-at-the-start", "G3/a-running-consumer-whose-*",
           Edit(CONSUMER, CREATE_GROUP, f"self.made = hasattr(self, 'made') or {CREATE_GROUP}"), breaks="consumer.group"),
    Mutant("lost-group-created-at-the-end", "G3/a-running-consumer-whose-*",
           Edit(CONSUMER, 'id="0"', 'id="$" if hasattr(self, "made") else "0"'),
           Edit(CONSUMER, CREATE_GROUP, f"self.made = {CREATE_GROUP}"), breaks="consumer.group"),

    Mutant("event-given-up-after-five-writes", CUT, gives_up_after(5), breaks="consumer.never-gives-up"),
    Mutant("event-given-up-after-twenty-writes", CUT, gives_up_after(20), breaks="consumer.never-gives-up"),
    Mutant("event-given-up-after-a-hundred-deliveries", CUT,
           instead_of_apply("[it] = await self._redis.xpending_range(events.STREAM, self._group, entry_id, entry_id, 1)\n"
                            f"if it['times_delivered'] <= 100: {APPLY}"), breaks="consumer.never-gives-up"),
    Mutant("consumer-leaks-a-connection-at-each-error", CUT,
           Edit(CONSUMER, "self._apply = apply", "self._apply, self._pool = apply, asyncio.Semaphore(20)"),
           instead_of_apply(f"await self._pool.acquire()\n{APPLY}\nself._pool.release()"), breaks="outage.no-leak"),

    Mutant("seen-commits-before-the-total", GAP, two_commits("seen", "total"), breaks="consumer.acknowledge"),
    Mutant("total-commits-before-seen", GAP, two_commits("total", "seen"), breaks="consumer.once"),
    Mutant("seen-commits-first-and-the-total-is-retried", GAP, two_commits("seen", "total", insist=True), breaks="consumer.once"),
    Mutant("notifier-commits-seen-first", GAP,
           Edit("notifier.py", "CREATE INDEX", "CREATE TABLE IF NOT EXISTS told (id uuid PRIMARY KEY);\nCREATE INDEX"),
           before("notifier.py", "await connection.execute(",
                  "if not await connection.fetchval('INSERT INTO told VALUES ($1) ON CONFLICT DO NOTHING RETURNING true', booking.id):\n    return"),
           breaks="consumer.acknowledge"),
    Mutant("acknowledged-as-soon-as-it-is-read", GAP, Edit(CONSUMER, "block=500", "block=500, noack=True"), breaks="consumer.acknowledge"),
    Mutant("seen-set-in-redis-before-the-write", GAP,
           instead_of_apply(f"if await self._redis.sadd(self._group, str(event.booking.id)): {APPLY}"), breaks="consumer.acknowledge"),
    Mutant("seen-set-in-redis-after-the-write", LINKS, NO_DEDUPLICATION,
           instead_of_apply("if not await self._redis.sismember(self._group, str(event.booking.id)):\n"
                            f"    {APPLY}\n    await self._redis.sadd(self._group, str(event.booking.id))"), breaks="consumer.once"),
    Mutant("repeats-within-a-batch-applied", "G9/an-event-that-overtakes-*", NO_DEDUPLICATION,
           before(CONSUMER, "return streams[0][1]", "self.seen = await self._redis.smembers(self._group)"),
           instead_of_apply("if str(event.booking.id).encode() not in self.seen:\n"
                            f"    {APPLY}\n    await self._redis.sadd(self._group, str(event.booking.id))"), breaks="consumer.once"),

    Mutant("consumer-named-after-its-process", DIES,
           Edit(CONSUMER, NAME, "self._group, str(os.getpid()), {"), breaks="consumer.pending"),
    Mutant("only-a-hundred-pending-entries-taken-up", DIES,
           Edit(CONSUMER, "count=100", "count=100 if position == '0' else 500"),
           Edit(CONSUMER, CREATE_GROUP, f"{CREATE_GROUP}\n        first = iter([True])"),
           pending_read("next(first, False)"), breaks="consumer.pending"),
    Mutant("pending-entries-taken-up-only-at-the-start", f"{CUT} {LINKS}",
           Edit(CONSUMER, "self._apply = apply", "self._apply, self._first = apply, iter([True] * 3)"),
           pending_read("next(self._first, False)"), breaks="consumer.pending"),
    Mutant("pending-entries-taken-up-only-after-a-failed-write", LINKS,
           Edit(CONSUMER, "self._apply = apply", "self._apply, self._owed = apply, True"),
           instead_of_apply(f"self._owed = True\n{APPLY}"),
           before(CONSUMER, "return streams[0][1]", "if position == '0' and not (streams and streams[0][1]): self._owed = False"),
           pending_read("self._owed"), breaks="consumer.pending"),
    Mutant("consumer-leaves-its-group-when-stopped", "G9/a-consumer-that-is-asked-*",
           Edit("common/server.py", "await uvicorn.Server(config).serve()",
                "class Server(uvicorn.Server):\n            async def shutdown(self, sockets=None):\n"
                "                await asyncio.gather(runtime.redis.xgroup_delconsumer(\n"
                "                    'ledgerline:transactions', service, service), return_exceptions=True)\n"
                "        await Server(config).serve()"), breaks="consumer.pending"),

    Mutant("acknowledged-before-it-is-set-aside", LINKS, before(CONSUMER, SET_ASIDE, ACK), breaks="consumer.dead-letter"),
    Mutant("dead-letters-capped-at-a-hundred", "G9/an-unreadable-entry-*",
           Edit(CONSUMER, "DEAD_STREAM, dead)", "DEAD_STREAM, dead, maxlen=100, approximate=False)"), breaks="consumer.dead-letter"),
    Mutant("notifier-leaves-entries-pending", "G9/an-unreadable-entry-*",
           before(CONSUMER, "await self._redis.xack(", 'if self._group == "notifier" and b"event" not in entry[1]:\n    continue'),
           Edit(CONSUMER, PENDING_FIRST, "[it for it in await self._read('0') if b'event' in it[1]] or await self._read('>')"),
           breaks="consumer.goes-on"),
    Mutant("unreadable-entry-left-pending", "G9/an-unreadable-entry-*",
           Edit(CONSUMER, PENDING_FIRST, 'await self._read(">")'), Edit(CONSUMER, SET_ASIDE, f"{SET_ASIDE}\n            return True"),
           Edit(CONSUMER, HANDLE, f"if {HANDLE}: continue"), breaks="consumer.goes-on"),
]
# fmt: on
