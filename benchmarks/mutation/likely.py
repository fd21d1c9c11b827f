"""Which scenarios to try first. That saves time, and decides no verdict."""

import re

# A pattern for the start of a mutant's key, and parts of scenario ids. All rows that match count.
_GUESSES = {
    "common/chaos": "takes-effect-live missed-an-announcement with-no-key-in each-change-renews "
    "without-redis",
    "common/consumer.py _create_group": "while-insights-is-stopped",
    "common/consumer": "notified unreadable-entry group-is-gone dies-holding idle-consumer",
    "common/database.py module": "waits-for-a-lock postgres-frozen",
    "common/database.py (resize|open)": "a-deposit-adds only-a-few-bookings",
    "common/database": "what-does-not-exist waits-for-a-lock postgres-stopped",
    "common/errors": "each-bad-field not-a-json-object a-page-has-1",
    "common/logs": "passed-downstream crashes-its-handler",
    "common/paging": "history-runs paging-neither a-page-has-1 made-up-cursor",
    "common/parsing": "declared-as-json not-a-json 64-kib does-not-exist a-page-has-1 opaque",
    "common/peers.py module": "waits-for-a-lock fx-frozen outlasts-the-default",
    "common/peers.py __init__": "delay-shows-at-risk only-a-few-bookings",
    "common/peers": "a-repeat-returns risk-stopped another-implementations notifier-frozen",
    "common/runtime": "seven-names takes-effect-live redis-frozen back-to-redis",
    "common/server": "seven-names nothing-is-left-over",
    "common/web": "does-not-exist unknown-route wrong-method well-formed crashes-its-handler",
    "fx.py rates": "the-rates-are-those redis-stopped rates-run-out redis-frozen",
    "fx.py": "the-rates-are-those each-change-renews shorter-life rates-run-out",
    "gateway/__init__": "a-new-account-is history-runs all-its-assets all-six-other dead-service",
    "gateway/chaos_control": "stored-with-its-defaults that-race without-redis",
    "gateway/payments": "any-watchlist risk-declines per-watchlist tried-again storm-ends",
    "insights.py apply": "backlog-of-insights",
    "insights.py": "insights-counts includes-seeded",
    "ledger/__init__": "a-deposit-adds only-a-few-bookings",
    "ledger/accounts": "a-new-account-is list-of-accounts does-not-exist",
    "ledger/bookkeeper": "a-deposit-adds needs-its-account every-kind-converts a-repeat-returns "
    "crashes-its-handler one-held-booking",
    "ledger/history.py adapt_index": "sequential-scan",
    "ledger/history": "history-runs a-deposit-adds does-not-exist a-page-has-1 query-per-row",
    "ledger/idempotency": "a-repeat-returns cannot-be-used-for",
    "ledger/outbox": "each-booking-reaches redis-missed",
    "notifier.py": "notified notifications-are-paged",
    "risk.py (put|get|clear|release|__init__)": "keeps-memory ceiling-protects",
    "risk.py .*(slow|block)": "delay-shows-at-risk concurrent-scores",
    "risk.py .*cache": "keeps-memory",
    "risk.py": "risk-scores risk-declines",
    "sanctions.py .*(tail|count)": "in-nth",
    "sanctions.py": "any-watchlist one-watchlist-or-all reserved-merchant",
    "contracts/chaos": "every-parameter a-bad-configuration stored-with-its-defaults",
    "contracts/envelope": "not-a-json refusals-rank wrong-method 64-kib declared-as-json "
    "largest-safe cannot-be-used-for reserved-merchant crashes-its-handler notifier-frozen",
    "contracts/fields.py .*(Seq|Balance =)": "unreadable-entry seeded-history-reads a-page-has-1",
    "contracts/fields.py .*Model": "is-an-integer unreadable-entry keeps-memory",
    "contracts/fields": "a-deposit-adds G1/amount-minor largest-safe 64-kib 1-to-200 hyphenated "
    "smallint empty-insights another-implementations",
    "contracts/internal": "seven-names one-watchlist-or-all bad-screening risk-scores",
    "contracts/money": "last-cent largest-safe risk-declines every-kind-converts",
    "contracts/operations": "a-deposit-adds history-runs a-page-has-1",
    "contracts/public": "a-page-has-1 insights-counts notified made-up-cursor largest-safe "
    "another-implementations",
}


def likely(key, scenarios):
    rows = [parts for pattern, parts in _GUESSES.items() if re.match(pattern, key)]
    return list(
        dict.fromkeys(it for part in " ".join(rows).split() for it in scenarios if part in it)
    )
