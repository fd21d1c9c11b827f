"""Figures about the stores, the seeded rows and further seedings."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import partial
from itertools import permutations
from typing import LiteralString

from pydantic import ValidationError

from ledgerline_contracts import Rates, operations
from ledgerline_contracts.events import RATES_KEY
from ledgerline_contracts.fields import CURRENCIES
from ledgerline_contracts.sql import TABLE_NAMES
from ledgerline_support.common.errors import require
from ledgerline_support.common.figures import Figure, Figures
from ledgerline_support.common.waiting import wait_until
from ledgerline_support.evidence.expiry import rates_life
from ledgerline_support.evidence.reference_data import listed_names, rates
from ledgerline_support.goals.transaction.readings import rates_in, stored_rates
from ledgerline_support.oracle.bank import HOLDER
from ledgerline_support.oracle.consumer_check import require_insights
from ledgerline_support.oracle.rows import booked_rows, require_same_list, seeded_count
from ledgerline_support.stack.connections import Connections
from ledgerline_support.stack.stack import Stack

from . import seeded_rows
from .second_seeding import SecondSeeding, fingerprints

_SEED = "the seed command"
# The ends of the table in several orders, where a limit, a batch or an overflow would show.
_TELLING_ACCOUNTS = """
    (SELECT id FROM accounts WHERE seeded ORDER BY id LIMIT 1)
    UNION (SELECT id FROM accounts WHERE seeded ORDER BY id DESC LIMIT 1)
    UNION (SELECT id FROM accounts WHERE seeded ORDER BY last_seq, id LIMIT 1)
    UNION (SELECT id FROM accounts WHERE seeded ORDER BY last_seq DESC, id LIMIT 1)
    UNION (SELECT account_id FROM transactions WHERE seeded ORDER BY booked_minor, id LIMIT 1)
    UNION (SELECT account_id FROM transactions t JOIN accounts a ON a.id = account_id
           WHERE t.seeded AND t.currency <> a.currency AND kind = 'purchase' LIMIT 1)
"""
_MISCOUNTED = """
    SELECT id, last_seq FROM accounts WHERE NOT seeded AND holder_name = %s
    AND last_seq <> (SELECT count(*) FROM transactions WHERE account_id = accounts.id)
"""
_INVALID_NAMES = r"""
    SELECT name FROM (
        SELECT holder_name, currency IN ('EUR', 'USD', 'GBP') FROM accounts WHERE seeded
        UNION ALL SELECT name, true FROM categories
        UNION ALL SELECT name, list_id BETWEEN 1 AND 8 FROM watchlist
    ) AS named (name, otherwise_valid)
    WHERE NOT otherwise_valid OR length(name) NOT BETWEEN 1 AND 200 OR name ~ '[\x01-\x1f\x7f]'
"""


def of_the_stores(stores: Connections) -> Figures:
    def breaches(check: Callable[[Connections], None]) -> Callable[[], Figure]:
        return partial(Figure.of_breaches, partial(check, stores))

    def count(query: LiteralString) -> Figure:
        return Figure(stores.value(query), look="`ledgerline export sql`")

    redis = stores.redis.info()
    return Figures(
        {
            "version of Postgres": Figure(stores.postgres.info.server_version // 10_000),
            "number of extensions called pg_stat_statements": lambda: count(
                "SELECT count(*) FROM pg_extension WHERE extname = 'pg_stat_statements'"
            ),
            "number of the contract's columns that are missing or of another type": breaches(
                partial(seeded_rows.require_postgres, oldest=0)
            ),
            "number of indexes but transactions_history that start with account_id or seq": (
                breaches(seeded_rows.require_one_history_index)
            ),
            "number of the suite's accounts whose last_seq is not their number of bookings": (
                lambda: Figure.counting(stores.rows(_MISCOUNTED, [HOLDER]), "what ledger stores")
            ),
            "version of Redis": Figure(int(str(redis["redis_version"]).partition(".")[0])),
            "aof_enabled of Redis": Figure(redis["aof_enabled"], look="`appendonly yes`"),
            f"number of rates in {RATES_KEY} that are as in fx_rates": lambda: _cached(stores),
            f"life left in {RATES_KEY}": lambda: Figure(rates_life(stores), "s", "how fx sets it"),
        }
    )


def _cached(stores: Connections) -> Figure:
    text = wait_until(lambda: stores.redis.get(RATES_KEY), 1) or ""
    try:
        found = rates_in(Rates.model_validate_json(text))
    except ValidationError:
        return Figure(0, f"since it holds no Rates as JSON, but {text[:200]!r}", "fx")
    wrong = [" ".join(map(str, it)) for it in found if it not in stored_rates(stores)]
    return Figure(len(set(found)) - len(wrong), f"and these others: {wrong}", "fx")


def of_the_seed(stack: Stack) -> Figures:
    stores, manifest = stack.stores, stack.manifest

    def count(query: LiteralString) -> Figure:
        return Figure(stores.value(query), look=_SEED)

    def fit_rates(fits: Callable[[Decimal], bool]) -> Figure:
        table = rates(stores)
        fitting = [it for it in permutations(CURRENCIES, 2) if it in table and fits(table[it])]
        return Figure(len(fitting), f"of {', '.join(map(str, table.values()))}", _SEED)

    return Figures(
        {
            "number of seeded accounts": lambda: count(
                "SELECT count(*) FROM accounts WHERE seeded"
            ),
            "number of seeded transactions": lambda: count(
                "SELECT count(*) FROM transactions WHERE seeded"
            ),
            "share of them that the busiest tenth of the accounts holds": lambda: Figure(
                100 * seeded_rows.busiest_tenth_share(stores), "%", _SEED
            ),
            "number of seeded transactions of the probe account": lambda: Figure(
                seeded_count(stores, manifest.probe_account_id), look=_SEED
            ),
            "number of the manifest's counts and totals that the rows do not bear out": lambda: (
                _untrue(stack)
            ),
            "number of the manifest's sample ids that are not of seeded rows in the API": lambda: (
                Figure.of_breaches(partial(_require_samples, stack))
            ),
            "number of seeded transactions that are invalid or wrongly converted": lambda: (
                Figure.of_breaches(partial(seeded_rows.require_valid_bookings, stores))
            ),
            "number of seeded accounts whose seqs, last_seq or running balance are wrong": lambda: (
                Figure.of_breaches(partial(seeded_rows.require_running_balances, stores))
            ),
            "number of seeded accounts, categories and watchlist names that are invalid": lambda: (
                Figure.counting(stores.column(_INVALID_NAMES), _SEED)
            ),
            "number of categories": lambda: count("SELECT count(*) FROM categories"),
            "number of categories with the ids 1 to 12": lambda: count(
                "SELECT count(*) FROM categories WHERE id BETWEEN 1 AND 12"
            ),
            "number of watchlists with an ASCII name of their own, of several words": lambda: (
                Figure(len(listed_names(stores)))
            ),
            "number of rates": lambda: count("SELECT count(*) FROM fx_rates"),
            "number of currency pairs with a rate between 0.5 and 2": lambda: fit_rates(
                lambda rate: Decimal("0.5") < rate < 2
            ),
            "number of rates of 2 to 6 decimal places that end in an odd digit": lambda: fit_rates(
                _has_halves
            ),
            "number of the busiest, quietest and other accounts whose insights are wrong": lambda: (
                Figure.of_breaches(partial(_require_seeded_reads, stack, insights=True))
            ),
            "number of the busiest, quietest and other accounts whose history is wrong": lambda: (
                Figure.of_breaches(partial(_require_seeded_reads, stack, insights=False))
            ),
        }
    )


def _has_halves(rate: Decimal) -> bool:
    decimals = f"{rate:f}".partition(".")[2].rstrip("0")
    return 2 <= len(decimals) <= 6 and decimals[-1] in "13579"


def _untrue(stack: Stack) -> Figure:
    found = dict([*seeded_rows.counts(stack.stores), *seeded_rows.totals(stack.stores)])
    told = [*stack.manifest.counts, *stack.manifest.totals]
    untrue = [f"{name} {it}, for {found[name]}" for name, it in told if it != found[name]]
    return Figure.counting(untrue, _SEED)


def _require_samples(stack: Stack) -> None:
    manifest, api = stack.manifest, stack.api()
    seeded = stack.stores.column(
        "SELECT id FROM accounts WHERE seeded UNION ALL"
        " SELECT id FROM transactions WHERE seeded AND id = ANY(%s)",
        [manifest.sample_transaction_ids],
    )
    accounts = [manifest.probe_account_id, *manifest.sample_account_ids]
    strays = {*accounts, *manifest.sample_transaction_ids} - set(seeded)
    require(not strays, "the sample ids are of seeded rows", f"not {[*map(str, strays)]}", _SEED)
    for account_id in accounts[:10]:
        api.get(operations.GET_ACCOUNT, id=account_id)
    for booking_id in manifest.sample_transaction_ids[:10]:
        api.get(operations.GET_BOOKING, id=booking_id)


def _require_seeded_reads(stack: Stack, insights: bool) -> None:
    api = stack.api()
    for account_id, rows in booked_rows(
        stack.stores, stack.stores.column(_TELLING_ACCOUNTS)
    ).items():
        if insights:
            require_insights(api, account_id, rows)
        else:
            page = next(api.pages(operations.HISTORY, account_id))
            require_same_list(page, rows[::-1][:100], "the history", "ledger's history query")


def of_seedings(stack: Stack, seedings: Sequence[SecondSeeding]) -> Figures:
    """Of the stack's own seeding and these."""
    manifests = [stack.manifest, *(it.stored for it in seedings)]
    rows = [fingerprints(stack.stores), *(it.rows for it in seedings)]
    look = "how the seed reads SEED, and any clock, unseeded generator or unordered map in it"

    def versions(values: Sequence[object], differing: object = "") -> Figure:
        detail = f"differing in {differing}" if differing else ""
        return Figure(len(set(map(repr, values))), detail, look)

    fields = [name for name, it in manifests[0] if getattr(manifests[-1], name) != it]
    tables = [name for name, it in rows[0].items() if rows[-1][name] != it]
    return Figures(
        {
            "number of different manifests": versions(manifests, fields),
            "number of different digests": versions([it.digest for it in manifests]),
            "number of different sets of rows": versions(rows, tables),
            "number of different sets of transactions": versions(
                [it["transactions"] for it in rows]
            ),
            "number of manifests that do not hold their SEED": Figure.counting(
                [repr(it.stored.seed) for it in seedings if it.stored.seed != it.seed], _SEED
            ),
            "number of manifests that were not printed as JSON from the start of a line": (
                Figure.counting([it.printed for it in seedings if it.printed != it.stored], _SEED)
            ),
            "number of tables made beyond the contract's": Figure.counting(
                {name for it in seedings for name in it.tables - set(TABLE_NAMES)}, _SEED
            ),
            "number of events published": Figure(
                sum(it.events_published for it in seedings), look=_SEED
            ),
        }
    )
