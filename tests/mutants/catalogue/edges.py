"""G1: right for everyday data, and wrong at the sizes and closeness that the contract allows."""

from tests.mutants.catalogue.money import (
    HISTORY_ROWS,
    KEY_LOOKUP,
    LISTED,
    READ_KEY,
    ROUNDING,
    SAME_PAYLOAD,
)
from tests.mutants.catalogue.places import (
    BOOKKEEPER,
    FIELDS,
    HISTORY,
    KEYS,
    MONEY,
    PAY_AT_LEDGER,
    PAYMENTS,
    timeout,
)
from tests.mutants.mutant import Edit, Mutant, before

ACCOUNTS = "ledger/accounts.py"
TOTAL = "total_minor = totals.total_minor + excluded.total_minor"
NOW = "created_at=datetime.now(UTC)"
BIG_SUM = "G1/a-spending-total-*"
CROWDED = "G1/accounts-that-were-opened-*"
DATED = "G1/a-new-account-or-booking-*"
DECIMAL = "G1/conversion-is-decimal-*"
OPAQUE = "G1/a-key-is-an-opaque-*"
JAVA_HASH = "sum(ord(char) * 31 ** at for at, char in enumerate(reversed({}))) % 2**32"


def accounts_by_time(cursor, after="(created_at, id) > ($1, $3)", order="created_at, id"):
    """Pages the accounts by their time. `cursor` is what the cursor keeps of `account`'s."""
    return (
        before(ACCOUNTS, "from uuid import", "from datetime import datetime"),
        Edit(ACCOUNTS, "after = parsing.cursor(request, _ID) or UUID(int=0)",
             "at, after = parsing.cursor(request, _TIME_AND_ID) or (None, UUID(int=0))"),
        before(ACCOUNTS, "_ID = TypeAdapter(UUID)",
               "from typing import Annotated\nfrom pydantic import AfterValidator\n"
               "_TIME_AND_ID = TypeAdapter(Annotated[str, AfterValidator(lambda it: (datetime.fromisoformat(it[:-37]), UUID(it[-36:])))])"),
        Edit(ACCOUNTS, '"SELECT * FROM accounts WHERE id > $1 ORDER BY id LIMIT $2", after, limit + 1',
             f'"SELECT * FROM accounts WHERE $1::timestamptz IS NULL AND $3::uuid IS NOT NULL OR {after}'
             f' ORDER BY {order} LIMIT $2", at, limit + 1, after'),
        Edit(ACCOUNTS, "lambda account: account.id", f"lambda account: {cursor} + f' {{account.id}}'"),
    )  # fmt: skip


def key_as(expression):
    return Edit(BOOKKEEPER, READ_KEY, f"{READ_KEY}\n        key = key and {expression}")


def compared_as(form):
    """Two payloads count as the same if `form` of `it` is."""
    return Edit(KEYS, SAME_PAYLOAD, f"len({{{form} for it in (booking, payment)}}) > 1")


MILLISECONDS = "account.created_at.isoformat(timespec='milliseconds')"
OTHER_FIELDS = "it.kind, it.amount_minor, it.currency"

# fmt: off
MUTANTS = [
    # Sums and amounts.
    Mutant("spending-total-in-an-integer-column", BIG_SUM,
           Edit("insights.py", "sum(abs(booked_minor))::bigint", "least(sum(abs(booked_minor)), 2e9)::int"),
           breaks="insights.spending", throws=True),
    Mutant("spending-total-wraps-at-32-bits", BIG_SUM,
           Edit("insights.py", TOTAL, "total_minor = (totals.total_minor + excluded.total_minor) % 4294967296"),
           breaks="insights.spending"),
    Mutant("spending-total-as-a-float", BIG_SUM,
           Edit("insights.py", TOTAL, "total_minor = (totals.total_minor + excluded.total_minor)::real"),
           breaks="insights.spending"),
    Mutant("seeded-total-wraps-at-32-bits", "G1/insights-includes-seeded-*",
           Edit("insights.py", "sum(abs(booked_minor))::bigint", "(sum(abs(booked_minor)) % 4294967296)::bigint"),
           breaks="insights.seeded"),
    Mutant("seeded-totals-unconverted", "G1/insights-includes-seeded-*",
           Edit("insights.py", "sum(abs(booked_minor))", "sum(amount_minor)"),
           breaks="insights.seeded"),
    Mutant("insights-counts-purchases-alone", "G1/insights-counts-every-*",
           Edit("insights.py", 'sum(row["count"] for row in rows)', 'sum(row["count"] for row in rows if row["kind"] == "purchase")'),
           breaks="insights.count"),
    Mutant("uncategorised-purchases-never-merge", "G1/insights-counts-every-*",
           Edit("insights.py", " NULLS NOT DISTINCT", ""),
           breaks="insights.spending"),
    Mutant("risk-reads-a-signed-32-bit-amount", "G1/risk-declines-*",
           Edit(MONEY, "amount_minor > RISK", "(amount_minor + 2**31) % 2**32 - 2**31 > RISK"),
           breaks="risk.limit"),
    Mutant("risk-compares-amounts-as-text", "G1/risk-declines-*",
           Edit(MONEY, "amount_minor > RISK_LIMIT_MINOR", "str(amount_minor) > str(RISK_LIMIT_MINOR)"),
           breaks="risk.limit"),
    Mutant("balance-limit-checked-before-the-lock", "G1/deposits-that-meet-*",
           before(BOOKKEEPER, 'if "lock_contention"', "seen = await connection.fetchval('SELECT balance_minor FROM accounts WHERE id = $1', payment.account_id)"),
           Edit(BOOKKEEPER, "balance_refusal(balance)", "balance_refusal(seen + change if change > 0 else balance)"),
           breaks="pay.balance-limit", throws=True),
    Mutant("account-balance-lags-a-booking", "G1/a-deposit-adds-*",
           Edit(ACCOUNTS, '"SELECT * FROM accounts WHERE id = $1"',
                '"SELECT id, holder_name, currency, created_at, coalesce((SELECT balance_minor FROM transactions'
                ' WHERE account_id = a.id AND seq = last_seq - 1), 0) AS balance_minor FROM accounts a WHERE id = $1"'),
           breaks="pay.balance-sum"),
    Mutant("last-seq-never-written", "G1/a-deposit-adds-*",
           Edit(BOOKKEEPER, "SELECT balance_minor, last_seq FROM", "SELECT balance_minor, (SELECT count(*) FROM transactions WHERE account_id = $1) AS last_seq FROM"),
           Edit(BOOKKEEPER, "last_seq = $3", "last_seq = 0 * $3::bigint"),
           breaks="sql.last-seq"),
    Mutant("refusal-takes-a-seq", "G1/the-last-cent-* G1/contending-callers-keep-*",
           before(BOOKKEEPER, "raise ApiError(refusal,", "await connection.execute('UPDATE accounts SET last_seq = last_seq + 1 WHERE id = $1', payment.account_id)\nawait connection.execute('COMMIT; BEGIN')"),
           breaks="pay.seq"),
    Mutant("booked-before-the-watchlist-says-no", "G1/a-merchant-on-any-*",
           before(PAYMENTS, LISTED, "booking = asyncio.create_task(self._peers.call(operations.LEDGER_PAY, payment, key=key))"),
           before(PAYMENTS, 'raise ApiError("sanctions_match"', "await booking"),
           Edit(PAYMENTS, PAY_AT_LEDGER, "return await booking"),
           breaks="pay.refusal-books-nothing"),

    Mutant("lock-waited-for-a-second", "G1/a-booking-waits-for-a-lock",
           Edit("common/database.py", 'f"{_PATIENCE}s"', '"1s"'),
           breaks="pay.lock-wait"),
    Mutant("gateway-gives-ledger-a-second-and-a-half", "G1/a-booking-waits-for-a-lock", timeout("ledger", 1.5), breaks="pay.lock-wait"),

    # Conversion.
    Mutant("rate-cut-to-4-places", "G1/every-kind-converts-*",
           Edit(BOOKKEEPER, "[base, quote])", "[base, quote]).quantize(Decimal('0.0001'))"),
           breaks="convert.rate"),
    Mutant("reverse-rate-is-the-inverse", "G1/every-kind-converts-*",
           before(BOOKKEEPER, "rates = await self._peers", "if base > quote:\n    return 1 / await self._rate(quote, base)"),
           breaks="convert.rate"),
    Mutant("rate-parsed-as-a-float", "G1/an-exact-half-*",
           Edit(MONEY, ROUNDING, "round(amount_minor * __import__('fractions').Fraction(float(rate)))"),
           breaks="convert.half-even"),
    Mutant("product-of-16-digits", DECIMAL,
           Edit(MONEY, "(amount_minor * rate)", "__import__('decimal').Context(prec=16).multiply(amount_minor, rate)"),
           breaks="convert.decimal"),
    Mutant("product-rounded-to-4-places-first", DECIMAL,
           Edit(MONEY, "(amount_minor * rate)", "round(amount_minor * rate, 4)"),
           breaks="convert.decimal"),
    Mutant("half-told-with-a-tolerance", DECIMAL,
           Edit(MONEY, ROUNDING, "round(float(amount_minor * rate))"),
           breaks="convert.decimal"),

    # Times.
    Mutant("local-time-labelled-utc", DATED,
           Edit(BOOKKEEPER, NOW, "created_at=datetime.now().replace(tzinfo=UTC)"),
           breaks="field.created-at"),
    Mutant("postgres-time-labelled-utc", DATED,
           Edit(ACCOUNTS, "currency) VALUES ($1, $2, $3)", "currency, created_at) VALUES ($1, $2, $3, localtimestamp AT TIME ZONE 'UTC')"),
           breaks="field.created-at"),
    Mutant("history-read-as-local-time", DATED,
           before(HISTORY, "bookings = [", "rows = [dict(it, created_at=it['created_at'].replace(tzinfo=None).astimezone()) for it in rows]"),
           breaks="field.created-at"),

    # Cursors.
    Mutant("account-cursor-in-milliseconds", CROWDED, *accounts_by_time(MILLISECONDS), breaks="list.complete"),
    Mutant("newest-first-cursor-in-milliseconds", CROWDED,
           *accounts_by_time(MILLISECONDS, "(created_at, id) < ($1, $3)", "created_at DESC, id DESC"),
           breaks="list.complete"),
    Mutant("account-cursor-has-no-tie-break", CROWDED,
           *accounts_by_time("account.created_at.isoformat()", "created_at > $1"),
           breaks="list.complete"),
    Mutant("accounts-in-no-order", "G1/the-list-of-accounts-*",
           Edit(ACCOUNTS, "parsing.cursor(request, _ID) or UUID(int=0)", "parsing.cursor(request, parsing.WHOLE_NUMBER) or 0"),
           Edit(ACCOUNTS, "WHERE id > $1 ORDER BY id", "OFFSET $1"),
           Edit(ACCOUNTS, "lambda account: account.id", "lambda account: after + limit"),
           breaks="list.complete"),
    Mutant("seqs-ordered-as-text", "G1/notifications-are-paged-*",
           Edit("notifier.py", "ORDER BY seq DESC", "ORDER BY seq::text DESC"),
           breaks="list.order"),
    Mutant("notifications-paged-by-offset", "G1/paging-neither-*",
           Edit("notifier.py", 'AND seq < $2"', '"'),
           Edit("notifier.py", "LIMIT $3", "OFFSET $2 LIMIT $3"),
           Edit("notifier.py", "                below,", "                (skip := below % (2**63 - 1)),"),
           Edit("notifier.py", "lambda it: it.seq", "lambda it: skip + limit"),
           breaks="list.complete"),
    Mutant("last-row-lost-after-a-full-page", "G1/history-runs-from-*",
           Edit(HISTORY, HISTORY_ROWS, HISTORY_ROWS.replace("+ 1", "+ 2")),
           Edit(HISTORY, "paging.page(bookings,", "paging.page(bookings[:limit] if len(bookings) == limit + 1 else bookings,"),
           breaks="list.complete"),
    Mutant("cursor-on-a-short-last-page", "G1/history-runs-from-* G1/notifications-are-paged-*",
           Edit("common/paging.py", "str(key(items[limit - 1])) if more", "str(key(items[:limit][-1])) if items"),
           breaks="list.full-pages"),
    Mutant("cursor-overflows-bigint", "G1/a-made-up-cursor-*",
           Edit("common/parsing.py", "[0-9]{1,18}", "[0-9]{1,19}"),
           breaks="list.bad-cursor", throws=True),
    Mutant("notification-for-purchases-alone", "G1/only-bookings-made-*",
           Edit("notifier.py", "    async def apply(booking: Booking) -> None:\n",
                "    async def apply(booking: Booking) -> None:\n        if booking.kind == 'withdrawal':\n            return\n"),
           breaks="notifier.each-booking"),

    # Keys.
    Mutant("key-cut-to-64-characters", OPAQUE, key_as("key[:64]"), breaks="key.opaque"),
    Mutant("key-kept-as-its-hash-code", OPAQUE, key_as(f"str({JAVA_HASH.format('key')})"), breaks="key.opaque"),
    Mutant("key-read-as-a-number", OPAQUE, key_as("(key.lstrip('0') if key.isdecimal() else key)"), breaks="key.opaque"),
    Mutant("uuid-key-in-any-case", OPAQUE, key_as("(key.lower() if len(key) == 36 else key)"), breaks="key.opaque"),
    Mutant("empty-key-is-no-key", OPAQUE,
           Edit("common/parsing.py", "request.headers.get(IDEMPOTENCY_HEADER),", "request.headers.get(IDEMPOTENCY_HEADER) or None,"),
           breaks="key.format"),
    Mutant("key-checked-for-length-alone", OPAQUE,
           Edit(FIELDS, '"^[!-~]([ -~]{0,253}[!-~])?$"', '"^.{1,255}$"'),
           breaks="key.format"),
    Mutant("payload-fields-joined-without-a-mark", "G1/a-key-cannot-be-*",
           compared_as(f"({OTHER_FIELDS}, it.merchant_name + str(it.category_id))"),
           breaks="key.reused"),
    Mutant("payload-kept-as-its-hash-code", "G1/a-key-cannot-be-*",
           compared_as(f"({OTHER_FIELDS}, it.category_id, {JAVA_HASH.format('it.merchant_name')})"),
           breaks="key.reused"),
    Mutant("payload-hashed-as-ascii", "G1/a-key-cannot-be-*",
           compared_as(f"({OTHER_FIELDS}, it.category_id, it.merchant_name.encode('ascii', 'replace'))"),
           breaks="key.reused"),
    Mutant("keys-expire-after-a-day", "G1/a-key-is-still-known-*",
           Edit(KEYS, "    booking    text NOT NULL,", "    booking    text NOT NULL,\n    made timestamptz DEFAULT now(),"),
           before(KEYS, "stored = await", "await connection.execute(\"DELETE FROM ledger_keys WHERE made < now() - interval '1 day'\")"),
           breaks="key.no-expiry"),
    Mutant("keys-in-redis-for-a-day", "G1/a-key-is-still-known-*",
           before(BOOKKEEPER, KEY_LOOKUP, "if key and await self._relay._redis.set(f'key:{payment.account_id}:{key}', 1, nx=True, ex=86400):\n"
                  "    await connection.execute('DELETE FROM ledger_keys WHERE account_id = $1 AND key = $2', payment.account_id, key)"),
           breaks="key.no-expiry"),
    Mutant("only-the-latest-keys-kept", "G1/a-key-is-still-known-*",
           before(BOOKKEEPER, KEY_LOOKUP, "await connection.execute(\"DELETE FROM ledger_keys WHERE account_id = $1"
                  " AND (booking::json->>'seq')::int < $2\", payment.account_id, account['last_seq'] - 16)"),
           breaks="key.no-expiry"),
    Mutant("running-keys-are-global", "G1/a-key-belongs-*",
           Edit(PAYMENTS, "class Payments:", "RUNNING = set()\nclass Payments:"),
           Edit(PAYMENTS, PAY_AT_LEDGER, "if key and key in RUNNING:\n            raise ApiError('request_in_progress', 'Running.')\n"
                f"        RUNNING.add(key)\n        try:\n            {PAY_AT_LEDGER}\n        finally:\n            RUNNING.discard(key)"),
           breaks="key.scope"),
    Mutant("running-key-shares-its-answer", "G1/of-overlapping-payloads-*",
           Edit(PAYMENTS, "class Payments:", "RUNNING = {}\nclass Payments:"),
           Edit(PAYMENTS, PAY_AT_LEDGER, "flight = (payment.account_id, key or object())\n        if flight not in RUNNING:\n"
                "            RUNNING[flight] = asyncio.create_task(self._peers.call(operations.LEDGER_PAY, payment, key=key))\n"
                "            RUNNING[flight].add_done_callback(lambda _: RUNNING.pop(flight))\n        return await RUNNING[flight]"),
           breaks="key.running"),
    Mutant("funds-checked-before-a-running-key", "G1/repeats-that-overlap-*",
           before(BOOKKEEPER, 'if "lock_contention"', "if key and (done := await idempotency.first_answer(connection, payment, key)):\n    return done"),
           before(BOOKKEEPER, KEY_LOOKUP, "if account['balance_minor'] + change < 0:\n    raise ApiError('insufficient_funds', 'No funds.')"),
           breaks="key.running"),

    # Watchlists.
    Mutant("stored-names-not-tidied", "G1/every-listed-name-*",
           Edit("sanctions.py", 'screening_form(row["name"])', 'row["name"].lower()'),
           breaks="sanctions.match"),
    Mutant("only-100-names-loaded", "G1/every-listed-name-*",
           Edit("sanctions.py", "FROM watchlist", "FROM watchlist LIMIT 100"),
           breaks="sanctions.match"),
    Mutant("only-the-first-gap-collapsed", "G1/screening-ignores-*",
           Edit(MONEY, '" ".join(name.casefold().split())', "re.sub(' +', ' ', name.casefold().strip(), count=1)"),
           breaks="sanctions.match"),
    Mutant("screening-by-like", "G1/screening-ignores-*",
           Edit("sanctions.py", "any((list_id, name) in listed for list_id in lists)",
                "any(re.fullmatch(re.escape(name).replace('_', '.'), it) for list_id, it in listed if list_id in lists)"),
           breaks="sanctions.whole-name"),
    Mutant("screening-cached-by-name-alone", "G1/sanctions-screens-against-*",
           Edit("sanctions.py", "calls = count(1)", "calls, cache = count(1), {}"),
           Edit("sanctions.py", "any((list_id, name) in listed for list_id in lists)", "cache.setdefault(name, any((list_id, name) in listed for list_id in lists))"),
           breaks="sanctions.one-list"),
    Mutant("outage-merchant-in-any-case", "G1/the-reserved-merchant-*",
           Edit("sanctions.py", "asked.merchant_name == OUTAGE", "asked.merchant_name.upper() == OUTAGE"),
           breaks="sanctions.outage-merchant"),
]
# fmt: on
