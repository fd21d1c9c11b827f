"""The reference's seed reaches the edges of the contract, and refuses bad input in one line."""

from decimal import Decimal

import psycopg
import pytest

from ledgerline_contracts import WATCHLISTS
from ledgerline_support.stack.addresses import with_database
from tests.commands import run

PROBE = "transactions t JOIN accounts a ON a.id = account_id WHERE t.seeded AND a.id = %s"


@pytest.mark.parametrize(
    "edge",
    [
        "t.currency <> a.currency AND kind = 'deposit'",
        "t.currency <> a.currency AND kind = 'purchase'",
        "kind = 'purchase' AND category_id IS NULL",
        "kind = 'deposit' AND category_id IS NOT NULL",
        "length(merchant_name) = 200 AND octet_length(merchant_name) > 200",
        "t.created_at = (SELECT created_at FROM transactions"
        " WHERE account_id = a.id AND seq = t.seq - 1)",
        "t.created_at < (SELECT created_at FROM transactions"
        " WHERE account_id = a.id AND seq = t.seq - 1)",
    ],
)
def test_the_probe_account_has_a_booking_at_each_edge(stack, edge):
    query = f"SELECT count(*) FROM {PROBE} AND {edge}"
    assert stack.stores.value(query, [stack.manifest.probe_account_id])


def test_the_sample_accounts_run_from_no_booking_to_sums_past_32_bits(stack):
    samples = [stack.manifest.sample_account_ids]
    spent = stack.stores.column(
        "SELECT -sum(booked_minor) FROM transactions WHERE seeded AND kind = 'purchase'"
        " AND account_id = ANY(%s) GROUP BY account_id, category_id",
        samples,
    )
    assert max(spent) > 2**32
    used = (
        "SELECT count(DISTINCT account_id) FROM transactions WHERE seeded AND account_id = ANY(%s)"
    )
    assert stack.stores.value(used, samples) == len(samples[0]) - 1


def test_the_rates_have_from_2_to_6_places_and_come_near_both_bounds(stack):
    rates = stack.stores.column("SELECT rate FROM fx_rates")
    assert {-rate.as_tuple().exponent for rate in rates} == {2, 3, 4, 5, 6}
    assert Decimal("0.5") < min(rates) < Decimal("0.52") and Decimal("1.9") < max(rates) < 2


@pytest.mark.parametrize(
    "form", ["^[A-Z ]+$", "^[a-z ]+$", "  ", "^ .* $", "%.*_", "^.{200}$", "é"]
)
def test_each_watchlist_has_a_name_in_each_untidy_form(stack, form):
    query = "SELECT DISTINCT list_id FROM watchlist WHERE name ~ %s ORDER BY 1"
    assert stack.stores.column(query, [form]) == list(WATCHLISTS)


def refusal(**env):
    finished = run("seed", env=env)
    assert finished.returncode == 2 and not finished.stdout
    [line] = finished.stderr.splitlines()
    return line


@pytest.fixture
def empty(stack):
    stack.stores.postgres.execute("CREATE DATABASE somebody_elses")
    yield with_database(stack.addresses.postgres_dsn, "somebody_elses")
    stack.stores.postgres.execute("DROP DATABASE somebody_elses WITH (FORCE)")


def test_a_bad_size_is_named(empty):
    for size in ("", "200,000", "-5", str(10**11)):
        line = refusal(POSTGRES_DSN=empty, SEED_TRANSACTIONS=size)
        assert "SEED_TRANSACTIONS" in line and repr(size) in line


def test_somebody_elses_seed_manifest_is_left_alone(empty):
    with psycopg.connect(empty, autocommit=True) as database:
        for change in (
            "CREATE TABLE seed_manifest (name text)",
            "ALTER TABLE seed_manifest ADD manifest jsonb",
            "INSERT INTO seed_manifest VALUES ('ours', NULL)",
            "UPDATE seed_manifest SET manifest = '[1]'",
        ):
            database.execute(change)
            assert "not Ledgerline's" in refusal(POSTGRES_DSN=empty)
        tables = database.execute("SELECT relname FROM pg_stat_user_tables").fetchall()
        assert tables == [("seed_manifest",)]
