"""The seeded data."""

from decimal import Decimal
from itertools import permutations

from ledgerline_contracts import operations
from ledgerline_contracts.fields import CURRENCIES
from ledgerline_contracts.sql import TABLE_NAMES
from ledgerline_support.common.errors import require
from ledgerline_support.evidence.reference_data import listed_names, rates
from ledgerline_support.goals.seed import seeded_rows
from ledgerline_support.goals.seed.second_seeding import SecondSeeding, fingerprints, seed_again
from ledgerline_support.oracle.rows import seeded_count
from steps.language.gherkin import then, when
from steps.language.world import World

SEED = "the seed command"


@then("Postgres is {oldest:d} or later, with pg_stat_statements and the contract's columns")
def postgres_fit(world: World, oldest: int) -> None:
    seeded_rows.require_postgres(world.stores, oldest)


@then("Redis is {oldest:d} or later, with its append-only file on")
def redis_fit(world: World, oldest: int) -> None:
    seeded_rows.require_redis(world.stores, oldest)


@then("only the history index starts with account_id or seq")
def one_history_index(world: World) -> None:
    seeded_rows.require_one_history_index(world.stores)


@then("the manifest counts at least {accounts:d} accounts and {transactions:d} transactions")
def large_enough(world: World, accounts: int, transactions: int) -> None:
    counts = world.stack.manifest.counts
    enough = counts.accounts >= accounts and counts.transactions >= transactions
    require(enough, f"at least {accounts} accounts and {transactions} transactions", counts, SEED)
    world.notes.evidence.append(f"{counts.accounts} accounts, {counts.transactions} transactions")


@then("the busiest tenth of the accounts holds at least {percent:d}% of the transactions")
def skewed(world: World, percent: int) -> None:
    share = seeded_rows.busiest_tenth_share(world.stores)
    expected = f"the busiest tenth of the accounts holds at least {percent}% of the transactions"
    require(share * 100 >= percent, expected, f"{share:.0%}", SEED)


@then("the probe account has {fewest:d} to {most:d} seeded transactions")
def quiet_probe(world: World, fewest: int, most: int) -> None:
    count = seeded_count(world.stores, world.stack.manifest.probe_account_id)
    expected = f"the probe account has {fewest} to {most} seeded transactions"
    require(fewest <= count <= most, expected, count, SEED)


@then("the seeded rows have the manifest's counts and totals")
def manifest_true(world: World) -> None:
    manifest, stores = world.stack.manifest, world.stores
    for told, found in (
        (manifest.counts, seeded_rows.counts(stores)),
        (manifest.totals, seeded_rows.totals(stores)),
    ):
        require(told == found, f"the seeded rows have the manifest's {told}", found, SEED)


@then("the manifest's sample ids are seeded rows that the API returns")
def samples_exist(world: World) -> None:
    manifest = world.stack.manifest
    seeded = set(
        world.stores.column(
            "SELECT id FROM accounts WHERE seeded UNION ALL"
            " SELECT id FROM transactions WHERE seeded AND id = ANY(%s)",
            [manifest.sample_transaction_ids],
        )
    )
    accounts = [manifest.probe_account_id, *manifest.sample_account_ids]
    strays = {*accounts, *manifest.sample_transaction_ids} - seeded
    require(not strays, "the sample ids are of seeded rows", f"not {[*map(str, strays)]}", SEED)
    for account_id in accounts[:10]:
        world.api.get(operations.GET_ACCOUNT, id=account_id)
    for booking_id in manifest.sample_transaction_ids[:10]:
        world.api.get(operations.GET_BOOKING, id=booking_id)


@then("every seeded transaction is a valid booking, converted at the table's rate")
def valid_bookings(world: World) -> None:
    seeded_rows.require_valid_bookings(world.stores)


@then("each seeded account's bookings count up from 1 and add up to its balance, never below 0")
def running_balances(world: World) -> None:
    seeded_rows.require_running_balances(world.stores)


@then("there are {count:d} categories, numbered from 1, and 8 watchlists")
def categories_and_watchlists(world: World, count: int) -> None:
    ids = world.stores.column("SELECT id FROM categories ORDER BY id")
    require(ids == list(range(1, count + 1)), f"the category ids 1 to {count}", ids, SEED)
    listed_names(world.stores)


@then(
    "there are 6 rates, each between {low} and {high}, of {fewest:d} to {most:d} decimal places"
    " ending in an odd digit"
)
def rates_usable(world: World, low: str, high: str, fewest: int, most: int) -> None:
    found = rates(world.stores)
    require(set(found) == set(permutations(CURRENCIES, 2)), "a rate for each pair", [*found], SEED)
    for rate in found.values():
        decimals = f"{rate:f}".partition(".")[2].rstrip("0")
        holds = Decimal(low) < rate < Decimal(high) and fewest <= len(decimals) <= most
        expected = f"rates between {low} and {high}, of {fewest} to {most} places, the last odd"
        require(holds and decimals[-1] in "13579", expected, rate, SEED)


@when("a scratch database is seeded with the same SEED, within {seconds:d} s")
def seed_the_same(world: World, seconds: int) -> SecondSeeding:
    return seed_again(world.stack, world.notes, world.cleanup, world.stack.manifest.seed, seconds)


@when(
    'scratch databases are seeded with the SEEDs "{one}" and "{other}", within {seconds:d} s each'
)
def seed_two_others(world: World, one: str, other: str, seconds: int) -> list[SecondSeeding]:
    return [
        seed_again(world.stack, world.notes, world.cleanup, seed, seconds) for seed in (one, other)
    ]


@then("the seed prints and stores an identical manifest, and the rows are identical")
def identical(world: World, second: SecondSeeding) -> None:
    first = world.stack.manifest
    look = "a clock, an unseeded generator or an unordered map in the seed"
    differing = [name for name, value in first if getattr(second.stored, name) != value]
    require(not differing, "an identical manifest", f"it differs in {differing}", look)
    ours = fingerprints(world.stores)
    tables = [table for table in ours if second.rows[table] != ours[table]]
    require(not tables, "identical rows", f"other rows in {tables}", look)
    expected = "the seed prints the manifest as JSON, from the start of a line"
    require(second.printed == first, expected, second.printed or "no manifest", SEED)


@then("it created only the contract's tables, and published no event")
def nothing_more(world: World, second: SecondSeeding) -> None:
    require(second.tables == set(TABLE_NAMES), f"the tables {TABLE_NAMES}", second.tables, SEED)
    require(not second.events_published, "no new event", second.events_published, SEED)


@then("each manifest has its SEED, and the two differ in digest and in rows")
def different(world: World, seedings: list[SecondSeeding]) -> None:
    one, other = seedings
    for it in (one, other):
        require(it.stored.seed == it.seed, f"the seed {it.seed!r}", repr(it.stored.seed), SEED)
    same = one.rows["transactions"] == other.rows["transactions"]
    require(not same, "other transactions for another SEED", "the same", "how SEED is read")
    require(one.stored.digest != other.stored.digest, "another digest", "the same", SEED)
