"""Other ways to take requests, page lists, keep keys and follow the chaos configuration."""

from tests.mutants.catalogue.edges import accounts_by_time, key_as
from tests.mutants.catalogue.money import HISTORY_ROWS
from tests.mutants.catalogue.places import (
    BOOKKEEPER,
    CHAOS,
    CONTROL,
    HISTORY,
    KEYS,
    PAY_AT_LEDGER,
    PAYMENTS,
    WEB,
)
from tests.mutants.catalogue.requests import reworded
from tests.mutants.mutant import Edit, Variation, before

PAGING = "G1/*list-of-accounts* G1/accounts-that-* G1/history-* G1/paging-* G1/notifications-* G1/a-page-* G1/a-made-up-* G1/each-read-* G1/the-gateway-and-*"
KEYED = "G1/a-key-* G1/a-repeat-* G1/repeats-* G1/of-overlapping-* G1/payloads-are-* G1/a-refusal-* G1/*-meet-at-* G1/a-booking-waits-* G1/without-a-key-*"
TIMES = "G1/a-new-account-* G1/a-deposit-* G1/a-repeat-* G1/history-* G1/seeded-history-* G1/each-read-* G1/the-gateway-and-*"
CONTROLLED = "G5/*"

# fmt: off
VARIATIONS = [
    Variation("accounts-newest-first-by-time-and-id", "G1/*list-of-accounts* G1/accounts-that-* G1/a-made-up-* G1/the-gateway-and-*",
              *accounts_by_time("account.created_at.isoformat()", "(created_at, id) < ($1, $3)", "created_at DESC, id DESC")),
    Variation("salted-cursors-and-an-empty-last-page", PAGING,
              Edit("common/paging.py", "more = len(items) > limit", "more = len(items) >= limit"),
              Edit("common/paging.py", "str(key(items[limit - 1]))", "f'{random.random()}+/= {key(items[limit - 1])}'"),
              Edit("common/parsing.py", 'request.query_params.get("cursor"), kind)',
                   '(it := request.query_params.get("cursor")) and (it if kind is _CURSOR else it.rpartition(" ")[2]), kind)'),
              Edit(HISTORY, HISTORY_ROWS, HISTORY_ROWS.replace(" + 1", ""))),
    Variation("every-connection-closed-without-notice", "G1/nothing-is-left-* G1/every-listed-name-*",
              Edit("common/server.py", "timeout_keep_alive=75", "timeout_keep_alive=0 if service in ('gateway',) else 75"),
              Edit(WEB, "headers = {REQUEST_ID_HEADER: request_id.get()}",
                   "headers = {REQUEST_ID_HEADER: request_id.get()} | ({'Connection': 'close'} if os.sys.argv[1] != 'gateway' else {})")),
    Variation("times-in-milliseconds-and-the-local-zone", TIMES,
              before(WEB, "from typing import", "from datetime import datetime"),
              reworded("local = lambda it: '\"created_at\": \"%s\"' % datetime.fromisoformat(it[1]).astimezone().isoformat(timespec='milliseconds')\n"
                       "envelope = json.loads(re.sub('\"created_at\": \"(.*?)\"', local, json.dumps(envelope)))")),
    Variation("keys-hashed-dated-and-refused-while-running", KEYED,
              key_as("__import__('hashlib').sha256(key.encode()).hexdigest()"),
              Edit(KEYS, "    booking    text NOT NULL,", "    booking    text NOT NULL,\n    made timestamptz DEFAULT now(),"),
              Edit(PAYMENTS, PAY_AT_LEDGER,
                   "flight = f'running:{payment.account_id}:{key or random.random()}'\n"
                   "        if not await briefly(self._chaos._redis.set(flight, 1, nx=True, ex=5)):\n"
                   "            raise ApiError('request_in_progress', 'Running.')\n"
                   f"        try:\n            {PAY_AT_LEDGER}\n        finally:\n            await briefly(self._chaos._redis.delete(flight))"),
              before(PAYMENTS, "class Payments", "async def briefly(call):\n    try:\n        return await asyncio.wait_for(call, 0.1)\n"
                                                 "    except Exception:\n        return True")),
    Variation("bookings-queue-in-ledger-before-the-row-lock", f"{KEYED} G1/every-answer-returns-*",
              Edit(BOOKKEEPER, "class Bookkeeper:", "QUEUES = {}\nclass Bookkeeper:"),
              Edit(BOOKKEEPER, "async with self._database.connection() as connection, connection.transaction():",
                   "async with QUEUES.setdefault(payment.account_id, asyncio.Lock()), self._database.connection() as connection, connection.transaction():")),
    Variation("versions-from-the-clock-and-never-taken-back", CONTROLLED,
              Edit(CONTROL, "(await stored_state(pipeline)).version + 1", "max((await stored_state(pipeline)).version + 1, time.time_ns() // 10**6)"),
              Edit(CHAOS, "if state == self._applied:", "if self._applied and state.version <= self._applied.version:")),
    Variation("key-polled-and-created-at-the-gateways-start", CONTROLLED,
              Edit(CHAOS, "await channel.get_message(timeout=0.5)", "await asyncio.sleep(0.25)"),
              before("gateway/__init__.py", "control = ChaosControl(",
                     "await runtime.redis.set('ledgerline:chaos', '{\"flags\": {}, \"rate_ttl_seconds\": 60, \"version\": 0}', nx=True)")),
]
# fmt: on
