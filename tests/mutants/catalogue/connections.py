"""G2, G9 and G10: bugs that show when a connection breaks, or a part is away at the wrong time."""

from tests.mutants.catalogue.faults import LOOK_UP, WAKE
from tests.mutants.catalogue.places import (
    BOOKKEEPER,
    CHAOS,
    DATABASE,
    PAY_AT_LEDGER,
    PAYMENTS,
    PEERS,
    RUNTIME,
    on_error,
)
from tests.mutants.mutant import Edit, Mutant, before

LEDGER = "ledger/__init__.py"
OPEN_LEDGER = "database = await Database.open(POOL_SIZE"
BOOK = "booking = await self._book(connection, payment, key, change, category_name)"
TRANSACTION = "async with self._database.connection() as connection, connection.transaction():"
PAUSE = "await asyncio.sleep(_RETRY_PAUSE)"
FOLLOW = "await channel.subscribe(CHAOS_KEY)"

ALONE = "G2/each-service-starts-*"
GATEWAY_LINKS = "G9/the-gateway-neither-*"
LEDGER_LINKS = "G9/ledger-books-once-*"
GAP = "G9/a-crash-between-*"
HANG_UPS = "G9/payments-leave-nothing-behind-when-their-callers-*"
CUTS = "G9/payments-leave-nothing-behind-when-their-connections-*"
REDIS_AGAIN = "G9/the-services-come-back-to-redis-*"
POSTGRES_AGAIN = "G9/the-services-come-back-to-postgres-*"


def needs_at_start(file, anchor, service):
    return before(
        file,
        anchor,
        f"port = int(os.environ['{service.upper()}_URL'].rpartition(':')[2])\n"
        "while isinstance((await asyncio.gather(asyncio.open_connection('127.0.0.1', port),\n"
        "        return_exceptions=True))[0], OSError):\n"
        "    await asyncio.sleep(0.2)",
    )


def around_the_booking(first, last, error="Exception"):
    """`first` comes before the transaction and `last` after it, also on `error`."""
    return [
        Edit(BOOKKEEPER, "class Bookkeeper:", "SLOTS = asyncio.Semaphore(30)\nclass Bookkeeper:"),
        Edit(
            BOOKKEEPER,
            f"{TRANSACTION}\n            {BOOK}",
            f"{first}\n        try:\n            {TRANSACTION}\n                {BOOK}\n"
            f"        except {error}:\n            {last}\n            raise\n        {last}",
        ),
    ]


def in_progress_mark(error="Exception"):
    return around_the_booking(
        "mark = f'running:{payment.account_id}:{key}'\n"
        "        if key and not await self._relay._redis.set(mark, 1, nx=True):\n"
        "            raise ApiError('request_in_progress', 'Still running.')",
        "await self._relay._redis.delete(mark)",
        error,
    )


CANCELLED_WHEN_THE_CALLER_GOES = Edit(
    BOOKKEEPER,
    "    async def pay(self, request: Request) -> Booking:\n"
    "        payment = await parsing.body(request, TransactionRequest)\n",
    "    async def pay(self, request):\n"
    "        payment = await parsing.body(request, TransactionRequest)\n"
    "        work, gone = map(asyncio.create_task, [self._pay(request, payment), request.receive()])\n"
    "        await asyncio.wait([work, gone], return_when='FIRST_COMPLETED')\n"
    "        gone.cancel()\n"
    "        if work.cancel():\n"
    "            raise ApiError('dependency_timeout', 'The caller is gone.')\n"
    "        return work.result()\n"
    "    async def _pay(self, request, payment):\n",
)


def after_the_commit(statement, when="True"):
    return [
        Edit(BOOKKEEPER, statement, "pass"),
        Edit(BOOKKEEPER, "class Bookkeeper:", "FRESH = set()\nclass Bookkeeper:"),
        before(BOOKKEEPER, "await _store(connection", "FRESH.add(booking.id)"),
        before(
            BOOKKEEPER,
            WAKE,
            f"if {when} and booking.id in FRESH:\n    FRESH.remove(booking.id)\n"
            f"    async with self._database.connection() as connection:\n        {statement}",
        ),
    ]


RETRIES_A_LOST_COMMIT = Edit(
    BOOKKEEPER,
    f"{TRANSACTION}\n            {BOOK}",
    "for last in False, True:\n            try:\n"
    f"                {TRANSACTION}\n                    {BOOK}\n                break\n"
    "            except ApiError as problem:\n"
    "                if last or problem.error.code != 'dependency_unavailable': raise",
)

# fmt: off
MUTANTS = [
    Mutant("ledger-waits-for-fx-at-its-start", ALONE, needs_at_start(LEDGER, OPEN_LEDGER, "fx"), breaks="start.any-order"),
    Mutant("gateway-waits-for-risk-at-its-start", ALONE,
           needs_at_start("gateway/__init__.py", "peers = Peers(runtime)", "risk"), breaks="start.any-order"),
    Mutant("ledger-books-only-once-it-has-met-fx", ALONE,
           before(BOOKKEEPER, LOOK_UP, "self.met = getattr(self, 'met', None) or await self._peers.call(operations.FX_RATES)"),
           breaks="start.any-order"),
    Mutant("ledger-takes-the-address-of-fx-from-another-variable", "G3/each-booking-reaches-*",
           Edit(PEERS, "settings.url(service)", "settings.url('risk' if service == 'fx' else service)"), breaks="service.environment"),
    Mutant("ledger-waits-for-redis-at-its-start", "G9/events-that-redis-missed-*",
           before(LEDGER, OPEN_LEDGER, "while (await asyncio.gather(runtime.redis.ping(), return_exceptions=True))[0] is not True:\n"
                  "    await asyncio.sleep(0.2)"), breaks="start.without-redis"),

    Mutant("gateway-sends-again-when-the-connection-drops", GATEWAY_LINKS,
           on_error(PAYMENTS, PAY_AT_LEDGER, PAY_AT_LEDGER, "code == 'dependency_unavailable'"), breaks="pay.at-most-once"),
    Mutant("gateway-sends-again-only-after-a-reset", GATEWAY_LINKS,
           on_error(PAYMENTS, PAY_AT_LEDGER, PAY_AT_LEDGER, "isinstance(problem.__context__, OSError)"), breaks="pay.at-most-once"),
    Mutant("time-out-ends-at-the-headers", GATEWAY_LINKS,
           Edit(PEERS, "asyncio.timeout(_TIMEOUTS[service]),", "asyncio.timeout(_TIMEOUTS[service]) as limit,"),
           before(PEERS, "content = await response.read()", "limit.reschedule(None)"), breaks="outage.broken-link"),
    Mutant("half-an-answer-counts-as-no-match", GATEWAY_LINKS,
           Edit(PAYMENTS, "except ApiError:\n", "except ApiError as problem:\n"
                "                if 'Payload' in repr(problem.__context__): return False\n"), breaks="outage.broken-link"),
    Mutant("half-an-answer-from-fx-is-a-rate-of-one", LEDGER_LINKS,
           on_error(BOOKKEEPER, "rates = await self._peers.call(operations.FX_RATES)", "return Decimal(1)",
                    "'Payload' in repr(problem.__context__)"), breaks="outage.broken-link"),
    Mutant("ledger-books-again-when-a-commit-is-not-answered", LEDGER_LINKS, RETRIES_A_LOST_COMMIT, breaks="pay.at-most-once"),

    Mutant("event-commits-after-the-booking", GAP, *after_the_commit("await outbox.add(connection, booking)"), breaks="event.durable"),
    Mutant("key-commits-after-the-booking", GAP,
           *after_the_commit("await idempotency.remember(connection, booking, key)", "key"), breaks="key.durable"),
    Mutant("key-in-progress-for-ever-after-a-crash", GAP, *in_progress_mark(), breaks="key.durable"),
    Mutant("key-in-progress-for-ever-after-a-hang-up", HANG_UPS,
           CANCELLED_WHEN_THE_CALLER_GOES, *in_progress_mark(), breaks="outage.hang-up"),
    Mutant("connection-leaks-at-each-hang-up", HANG_UPS, CANCELLED_WHEN_THE_CALLER_GOES,
           *around_the_booking("await SLOTS.acquire()", "SLOTS.release()"), breaks="outage.no-leak"),
    Mutant("connection-leaks-at-each-error", CUTS,
           *around_the_booking("await SLOTS.acquire()", "SLOTS.release()", "KeyError"), breaks="outage.no-leak"),
    Mutant("connection-held-while-fx-is-asked", "G9/payments-that-wait-for-fx-*",
           Edit(BOOKKEEPER, "rate = await self._rate(payment.currency, currency)",
                "async with self._database.connection():\n            rate = await self._rate(payment.currency, currency)"),
           breaks="outage.fx"),
    Mutant("no-match-while-postgres-is-away", "G9/with-postgres-stopped-*",
           before("sanctions.py", "name = screening_form(asked", "try:\n    async with database.connection() as it:\n"
                  "        await it.execute('SELECT 1')\nexcept ApiError:\n    return Screening(matched=False)"), breaks="outage.answer"),

    Mutant("redis-client-named-only-once", REDIS_AGAIN,
           Edit(RUNTIME, "client_name=settings.INSTANCE_ID,", ""),
           before(CHAOS, FOLLOW, "if not hasattr(self, 'named'):\n    from .settings import INSTANCE_ID\n"
                  "    self.named = self._redis.client()\n    await self.named.client_setname(INSTANCE_ID)"), breaks="name.redis-client"),
    Mutant("postgres-client-named-only-once", POSTGRES_AGAIN,
           Edit(DATABASE, '"application_name": settings.INSTANCE_ID,', ""),
           before(DATABASE, "if own_tables:", "async with database.connection() as connection:\n"
                  "    await connection.execute(f\"SET application_name = '{settings.INSTANCE_ID}'\")"), breaks="name.postgres-client"),
    Mutant("background-work-given-up-after-twenty-errors", f"{REDIS_AGAIN} G9/no-service-gives-up-*",
           Edit(RUNTIME, 'last_problem = ""', 'last_problem, errors = "", []'),
           before(RUNTIME, PAUSE, "errors = [it for it in errors if it > time.time() - 3] + [time.time()]\nif len(errors) > 20: return"),
           breaks="outage.recovery"),
    Mutant("background-work-survives-two-outages", REDIS_AGAIN,
           Edit(RUNTIME, 'last_problem = ""', 'last_problem, outages = "", set()'),
           before(RUNTIME, PAUSE, "if 'follow' in work.__qualname__:\n    outages.add(self.chaos.state.version)\n"
                  "if len(outages) > 2: return"), breaks="outage.recovery"),
    Mutant("risk-never-reconnects-to-redis", f"G5/a-service-that-missed-* {REDIS_AGAIN}",
           before(RUNTIME, PAUSE, "if self.service == 'risk' and self.chaos._applied: return"), breaks="outage.recovery"),
    Mutant("back-off-has-no-ceiling", "G9/no-service-gives-up-*",
           Edit(RUNTIME, 'last_problem = ""', 'last_problem, pause = "", 0.1'),
           Edit(RUNTIME, PAUSE, "await asyncio.sleep(pause := pause * 2)"), breaks="outage.recovery"),
    Mutant("subscription-lost-on-reconnecting", REDIS_AGAIN,
           Edit(CHAOS, FOLLOW, "await channel.subscribe('none' if self._applied else CHAOS_KEY)"),
           Edit(CHAOS, "await channel.get_message(timeout=0.5)", "while not await channel.get_message(timeout=0.5): pass"),
           breaks="chaos.in-effect"),
    Mutant("events-published-only-until-redis-first-dies", "G9/killing-redis-* G9/a-*-schedule-of-*",
           Edit("ledger/outbox.py", "await pipeline.execute()",
                "now = (await self._redis.info('server'))['run_id']\n"
                "            if self.__dict__.setdefault('first', now) == now: await pipeline.execute()"), breaks="outage.recovery"),
    Mutant("errors-logged-as-json", "G10/nor-does-any-log-*",
           before(RUNTIME, PAUSE, "print(json.dumps({'level': 'error'}))"), breaks="bare.plain-logs"),
]
# fmt: on
