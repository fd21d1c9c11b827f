"""G2 to G5, G10 and G11: processes, the seed, chaos control, the guard and the page."""

from tests.mutants.catalogue.places import (
    BOOKKEEPER,
    CHAOS,
    CONSUMER,
    CONTROL,
    ROWS,
    RUNTIME,
    SEED,
    WEB,
    lenient,
)
from tests.mutants.mutant import Edit, Mutant, before

SERVER = "common/server.py"
PAGE = "gateway/page/index.html"
STORE_MANIFEST = 'await connection.execute("INSERT INTO seed_manifest'


def after_seeding(sql):
    return before(SEED, STORE_MANIFEST, f"await connection.execute({sql!r})")


# fmt: off
MUTANTS = [
    Mutant("instance-id-is-the-host-name", "G2/seven-services-give-* G2/each-service-starts-*",
           Edit("common/settings.py", "uuid4().hex", "'localhost'")),
    Mutant("connections-unnamed", "G2/each-service-names-*",
           Edit(RUNTIME, "client_name=settings.INSTANCE_ID,", "")),
    Mutant("two-services-in-one-process", "G2/stopping-any-one-*",
           Edit("common/settings.py", 'int(os.environ.get("PORT", services.DEFAULT_PORTS[service]))',
                "int(url(service).rpartition(':')[2])"),
           Edit(SERVER, "uvloop.run(_serve(service))",
                "async def both():\n"
                "        await asyncio.gather(_serve('risk'), _serve('sanctions'))\n"
                "    if service == 'sanctions':\n        time.sleep(3600)\n"
                "    uvloop.run(both() if service == 'risk' else _serve(service))")),
    Mutant("health-pings-redis", "G2/a-health-answer-*",
           before(RUNTIME, "return Health(",
                  "while not (await asyncio.gather(self.redis.ping(), return_exceptions=True))"
                  "[0] is True: pass")),
    Mutant("event-lacks-the-conversion", "G3/each-booking-reaches-*",
           Edit("ledger/outbox.py", "BookingEvent(booking=booking)",
                "BookingEvent(booking=booking.model_copy("
                "update={'amount_minor': abs(booking.booked_minor)}))")),
    Mutant("booking-waits-for-insights", "G3/a-booking-does-not-wait-*",
           Edit(BOOKKEEPER, "self._relay.wake()",
                "self._relay.wake()\n        await asyncio.gather(self._peers.call("
                "operations.INSIGHTS_READ, path_id=booking.account_id), return_exceptions=True)")),
    Mutant("group-jumps-to-the-end-at-start", "G3/while-*-is-stopped-*",
           Edit(CONSUMER, "                raise\n",
                "                raise\n            await self._redis.xgroup_setid("
                "events.STREAM, self._group, '$')\n")),
    Mutant("seed-taken-in-at-every-start", "G3/while-insights-is-stopped-*",
           Edit("insights.py", "CREATE TABLE IF NOT EXISTS insights_applied",
                "UPDATE insights_totals SET count = count * 2 WHERE to_regclass('insights_applied')"
                " IS NOT NULL AND account_id IN (SELECT id FROM accounts WHERE seeded);\n"
                "CREATE TABLE IF NOT EXISTS insights_applied")),
    Mutant("group-created-at-the-end", "G3/a-missing-group-*",
           Edit(CONSUMER, 'id="0"', 'id="$"')),
    Mutant("second-index-on-account", "G4/the-stores-are-*",
           after_seeding("CREATE UNIQUE INDEX ON transactions (account_id, id)")),
    Mutant("append-only-file-off", "G4/the-stores-are-*",
           before("risk.py", "risk = Risk(", "await runtime.redis.config_set('appendonly', 'no')")),
    Mutant("seed-too-small", "G4/the-seed-is-large-*",
           Edit("contracts/seed.py", "200_000", "20_000")),
    Mutant("seed-without-skew", "G4/the-seed-is-large-*", Edit(ROWS, "1 / (rank + 10)", "1")),
    Mutant("manifest-total-off", "G4/the-rows-agree-*",
           Edit(ROWS, "self.totals[kind] += converted", "self.totals[kind] += converted + 1")),
    Mutant("seeded-balance-not-the-sum", "G4/the-seeded-rows-obey-*",
           after_seeding("UPDATE accounts SET balance_minor = balance_minor + 1 WHERE last_seq = 50")),
    Mutant("seed-overdraws", "G4/the-seeded-rows-obey-*",
           Edit(ROWS, "2 * amount > account.balance_minor", "account.balance_minor <= 0")),
    Mutant("seed-lacks-a-rate", "G4/the-reference-data-*",
           after_seeding("DELETE FROM fx_rates WHERE base = 'GBP' AND quote = 'USD'")),
    Mutant("seed-reads-the-clock-under-a-fixed-digest", "G4/the-same-seed-*",
           Edit(ROWS, "datetime(2025, 1, 1, tzinfo=UTC)", "datetime.now(UTC) - timedelta(days=365)"),
           Edit(SEED, "digest.hexdigest()", "settings.SEED")),
    Mutant("seed-value-ignored", "G4/another-seed-*",
           Edit(ROWS, "random.Random(seed)", "random.Random(42)")),
    Mutant("change-not-announced", "G5/a-configuration-is-stored-*",
           Edit(CONTROL, "pipeline.publish(CHAOS_KEY,", "pipeline.publish('chaos',")),
    Mutant("put-merges-flags", "G5/a-configuration-replaces-*",
           before(CONTROL, "pipeline.multi()", "old = await stored_state(pipeline)\n"
                  "state.flags.update(old.flags | state.flags if state.flags else {})")),
    Mutant("unknown-flag-ignored", "G5/a-bad-configuration-*",
           Edit("contracts/chaos.py", 'extra="forbid", strict=True', 'extra="ignore", strict=True')),
    Mutant("parameter-unbounded", "G5/every-parameter-*",
           *lenient("if data.get('flags') == {'pool_starvation': {'size': 9}}:\n"
                    "    data['flags']['pool_starvation']['size'] = 8")),
    Mutant("version-read-then-written", "G5/configurations-that-race-*",
           Edit(CONTROL, "store, CHAOS_KEY, value", "store, 'other', value"),
           before(CONTROL, "pipeline.multi()", "await asyncio.sleep(0.02)")),
    Mutant("flags-read-only-at-start", "G5/a-flag-takes-effect-*",
           Edit(CHAOS, "self.state = state", "self.state = self._applied and self.state or state")),
    Mutant("flags-only-from-announcements", "G5/a-service-has-the-flags-*",
           Edit(CHAOS, "self.state = state", "self.state = state if self._applied else _UNTOUCHED")),
    Mutant("flags-cleared-without-redis", "G5/without-redis-*",
           before(RUNTIME, "if repr(error) != last_problem",
                  "self.chaos.state = self.chaos.state.model_copy(update={'flags': {}})")),
    Mutant("metrics-served", "G10/no-service-has-metrics",
           Edit(WEB, "[*routes, *more_routes]",
                "[*routes, *more_routes, Route('/metrics', lambda _: Response('up 1'))]")),
    Mutant("json-logs", "G10/no-service-logs-json",
           Edit("common/logs.py", '"%(asctime)s %(levelname)s [%(request_id)s] %(message)s"',
                """'{"id": "%(request_id)s", "msg": "%(message)s"}'""")),
    Mutant("trace-header-in-answers", "G10/no-answer-or-event-*",
           Edit(WEB, "headers = {REQUEST_ID", "headers = {'traceresponse': '00', REQUEST_ID")),
    Mutant("otlp-exported", "G10/no-service-exports-*",
           before("risk.py", "risk = Risk(",
                  "port = os.environ['OTEL_EXPORTER_OTLP_ENDPOINT'].rpartition(':')[2]\n"
                  "await asyncio.open_connection('127.0.0.1', port)")),
    Mutant("script-from-a-cdn", "G11/*",
           Edit(PAGE, "</head>", '<script src="https://cdn.invalid/chart.js"></script></head>')),
    Mutant("assets-as-plain-text", "G11/*",
           Edit("gateway/__init__.py", "FileResponse(file,",
                "FileResponse(file, media_type='text/plain' if file.suffix == '.js' else None,")),
    Mutant("asset-missing", "G11/*",
           Edit("gateway/__init__.py", "in _PAGE.iterdir()]",
                "in _PAGE.iterdir() if file.suffix != '.css']")),
]
# fmt: on
