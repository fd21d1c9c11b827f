"""G4, G5 and G11: a mutant for each clause about the seed, chaos control and the page."""

from tests.mutants.catalogue.places import CHAOS, CONTROL, ROWS, RUNTIME, SEED, lenient
from tests.mutants.catalogue.structure import PAGE, after_seeding
from tests.mutants.mutant import Edit, Mutant, before

SAME_SEED = "G4/the-same-seed-*"
REFERENCE_DATA = "G4/the-reference-data-*"
RESTARTED = "G5/versions-go-on-*"
NEXT_VERSION = "version = (await stored_state(pipeline)).version + 1"
UNCHANGED = "if state == self._applied:"
SERVED_FILES = 'runtime.static_routes.append(_file("/", _PAGE / "index.html"))'

# fmt: off
MUTANTS = [
    Mutant("no-statement-statistics", "G4/the-stores-are-*", after_seeding("DROP EXTENSION pg_stat_statements"), breaks="store.postgres"),
    Mutant("seq-column-of-32-bits", "G4/the-stores-are-*", after_seeding("ALTER TABLE accounts ALTER last_seq TYPE int"), breaks="sql.columns"),
    Mutant("probe-account-is-busy", "G4/the-seed-is-large-*", Edit(ROWS, "PROBE_TRANSACTIONS = 120", "PROBE_TRANSACTIONS = 202"), breaks="seed.probe"),
    Mutant("thirteen-categories", REFERENCE_DATA, after_seeding("INSERT INTO categories VALUES (0, 'None')"), breaks="seed.categories"),
    Mutant("watchlist-all-in-capitals", REFERENCE_DATA, after_seeding("UPDATE watchlist SET name = upper(name) WHERE list_id = 4"), breaks="seed.watchlists"),
    Mutant("seeded-account-in-francs", "G4/the-seeded-rows-obey-*", after_seeding("UPDATE accounts SET currency = 'CHF' WHERE last_seq = 0"), breaks="seed.valid-rows"),
    Mutant("seed-makes-a-table-of-its-own", SAME_SEED, after_seeding("CREATE TABLE migrations (id int)"), breaks="seed.tables"),
    Mutant("manifest-printed-after-a-label", SAME_SEED, Edit(SEED, "print(manifest.model_dump_json())", "print('manifest:', manifest.model_dump_json())"), breaks="seed.prints"),
    Mutant("seed-publishes-an-event", SAME_SEED,
           before(SEED, "print(manifest.model_dump_json())",
                  "redis = __import__('redis').Redis.from_url(settings.REDIS_URL)\n"
                  "redis.xadd('ledgerline:transactions', {'seeded': settings.SEED})"),
           breaks="seed.no-events"),
    Mutant("seed-done-once-for-each-server", SAME_SEED,
           before(SEED, "size = _size()", "if __import__('redis').Redis.from_url(settings.REDIS_URL).exists('ledgerline:fx:rates'):\n    return"),
           breaks="seed.command"),

    Mutant("versions-compared-as-text", "G5/versions-are-compared-*",
           Edit(CHAOS, UNCHANGED, "if self._applied and str(state.version) <= str(self._applied.version):"),
           breaks="chaos.in-effect"),
    Mutant("version-counted-in-memory", RESTARTED,
           Edit(CONTROL, NEXT_VERSION, "version = self.puts = getattr(self, 'puts', 0) + 1"),
           breaks="chaos.version"),
    Mutant("gateway-resets-the-key-at-its-start", RESTARTED,
           before("gateway/__init__.py", "control = ChaosControl(", "await runtime.redis.delete('ledgerline:chaos')"),
           breaks="chaos.version"),
    Mutant("same-configuration-keeps-its-version", "G5/a-configuration-replaces-*",
           Edit(CONTROL, NEXT_VERSION, "old = await stored_state(pipeline)\n"
                "            version = old.version + (old.flags != config.flags or old.rate_ttl_seconds != config.rate_ttl_seconds)"),
           breaks="chaos.version"),
    Mutant("parameter-becomes-the-default", "G5/a-configuration-replaces-*",
           *lenient("if data.get('flags') and 'retry_storm' in data['flags']:\n"
                    "    globals().setdefault('STORM', {}).update(data['flags']['retry_storm'])\n"
                    "    data['flags']['retry_storm'] = STORM"),
           breaks="chaos.defaults"),
    Mutant("zero-means-the-default", "G5/a-bad-configuration-*",
           *lenient("if data.get('flags') == {'retry_storm': {'attempts': 0}}: data['flags'] = {'retry_storm': {}}"),
           breaks="chaos.validation"),
    Mutant("flags-cleared-before-validation", "G5/a-bad-configuration-*",
           before(CONTROL, "config = await parsing.body", "old = await stored_state(self._redis)\n"
                  "await self._redis.set(CHAOS_KEY, old.model_copy(update={'flags': {}}).model_dump_json())"),
           breaks="chaos.refusal-changes-nothing"),
    Mutant("key-holds-no-defaults", "G5/a-configuration-is-stored-*",
           Edit(CONTROL, "pipeline.set(CHAOS_KEY, state.model_dump_json())", "pipeline.set(CHAOS_KEY, state.model_dump_json(exclude_defaults=True))"),
           breaks="chaos.stored"),
    Mutant("no-key-is-version-1", "G5/with-no-key-*", Edit(CHAOS, "version=0,", "version=1,"), breaks="chaos.no-key"),
    Mutant("key-not-read-after-reconnecting", "G5/a-service-that-missed-*",
           Edit(CHAOS, "                await self._apply(await stored_state(self._redis))\n",
                "                if not self._applied:\n                    await self._apply(await stored_state(self._redis))\n"),
           Edit(CHAOS, "await channel.get_message(timeout=0.5)",
                "if heard := await channel.get_message(timeout=0.5):\n"
                "                    await self._apply(ChaosState.model_validate_json(heard['data']))"),
           breaks="chaos.in-effect"),
    Mutant("version-reported-before-it-is-in-effect", "G5/a-flag-takes-effect-*",
           Edit(CHAOS, "self.state = state", "asyncio.get_running_loop().call_later(1.5, setattr, self, 'state', state)"),
           breaks="chaos.reported"),
    Mutant("rates-live-for-milliseconds", "G5/each-change-renews-*",
           Edit("fx.py", "ex=ttl", "px=ttl"),
           breaks="fx.cache"),
    Mutant("life-of-the-rates-only-grows", "G5/a-shorter-life-*",
           Edit("fx.py", "ex=ttl", "ex=max(ttl, await self._redis.ttl(RATES_KEY))"),
           breaks="fx.cache"),

    Mutant("page-is-plain-text", "G11/*",
           Edit("gateway/__init__.py", SERVED_FILES, "runtime.static_routes.append(Route('/', lambda _: Response('Ledgerline')))"),
           breaks="page.html"),
    Mutant("page-of-too-many-files", "G11/*",
           Edit(PAGE, "</body>", "".join(f'<img src="/page/favicon.svg?{it}">' for it in range(300)) + "</body>"),
           breaks="page.size"),
    Mutant("import-map-to-a-cdn", "G11/*",
           Edit(PAGE, "</head>", '<script type="importmap">{"imports": {"vue": "https://cdn.invalid/vue.js"}}</script></head>'),
           breaks="page.own-host"),
    Mutant("srcset-on-another-host", "G11/*",
           Edit(PAGE, "</body>", '<img srcset="/page/favicon.svg 1x, https://cdn.invalid/a.png 2x"></body>'),
           breaks="page.own-host"),

    Mutant("every-service-calls-itself-gateway", "G2/seven-services-give-*",
           Edit(RUNTIME, "service=self.service,", "service='gateway',"),
           breaks="health.answer"),
]
# fmt: on
