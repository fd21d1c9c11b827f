"""Commands against a running stack."""

import json
import signal
import stat
from xml.etree import ElementTree

import pytest

from ledgerline_contracts import operations
from ledgerline_contracts.events import CHAOS_KEY
from ledgerline_support.common.waiting import wait_until
from ledgerline_support.stack.addresses import Addresses, checked, with_database
from ledgerline_support.stack.connections import Connections, connect
from tests.commands import check, run, start

QUICK = "G1/kind-is-one-of-three-words"
NEEDS_LOGS = "G1/the-request-id-is-passed-downstream"


@pytest.fixture
def env(stack, tmp_path):
    return stack.addresses.environment() | {"XDG_STATE_HOME": str(tmp_path / "state")}


@pytest.fixture(scope="module")
def twin(tmp_path_factory):
    """The addresses of a second stack with the same SEED, from `ledgerline up`."""
    file = tmp_path_factory.mktemp("up") / "my stack.env"
    with start("up", "--env-file", file) as process:
        try:
            assert wait_until(file.exists, 60)
            assert stat.S_IMODE(file.stat().st_mode) == 0o600
            addresses = dict(line.split("=", 1) for line in file.read_text().splitlines())
            yield addresses
        finally:
            process.send_signal(signal.SIGINT)
            output, _ = process.communicate(timeout=60)
    assert process.returncode == 0
    assert not file.exists()
    assert addresses["GATEWAY_URL"] in output
    assert addresses["POSTGRES_DSN"] not in output


def flags(stack):
    return stack.api().get(operations.GET_CHAOS).model_dump()["flags"]


def test_reports_and_a_skip_that_says_how_to_supply_it(env, tmp_path):
    finished = check(tmp_path, "--scenario", QUICK, "--scenario", NEEDS_LOGS, env=env)

    assert finished.returncode == 0
    lines = finished.stdout.splitlines()
    assert env["GATEWAY_URL"] in lines[0] and env["GATEWAY_URL"] in lines[-1]
    assert finished.report.keys() >= {"format", "target", "suite_digest", "conformance"}
    assert (finished.report["format"], finished.report["conformance"]) == (1, "partial")
    skipped, passed = finished.report["scenarios"]
    assert passed.keys() >= {"id", "goal", "tags", "verdict", "seconds", "evidence"}
    assert (passed["id"], passed["goal"], passed["verdict"]) == (QUICK, "G1", "pass")
    assert skipped["verdict"] == "skipped" and "--project" in skipped["diagnosis"]["message"]
    [suite] = ElementTree.parse(tmp_path / "junit.xml").getroot()
    assert [suite.get(name) for name in ("tests", "failures", "skipped")] == ["2", "0", "1"]


def test_a_run_of_skips_alone_has_judged_nothing(env, tmp_path):
    assert check(tmp_path, "--scenario", NEEDS_LOGS, env=env).returncode == 2


@pytest.mark.parametrize(
    ("denied", "scenario"),
    [
        ("client|pause", "G3/bookings-that-commit-out-of-order-*"),
        ("info", "G4/the-stores-are-as-the-contract-says"),
    ],
)
def test_a_command_that_redis_denies_the_suite_is_not_the_stacks_fault(
    env, stack, tmp_path, cleanup, denied, scenario
):
    redis = stack.stores.redis
    redis.execute_command(*f"ACL SETUSER guest on >sesame42 ~* &* +@all -{denied}".split())
    cleanup.callback(redis.acl_deluser, "guest")
    env["REDIS_URL"] = f"redis://guest:sesame42@{env['REDIS_URL'].rpartition('@')[2]}"

    finished = check(tmp_path, "--scenario", QUICK, "--scenario", scenario, env=env)

    passed, skipped = finished.report["scenarios"]
    assert (passed["verdict"], skipped["verdict"]) == ("pass", "skipped"), finished.stdout
    assert all(it in skipped["diagnosis"]["message"].lower() for it in denied.split("|"))


def test_what_postgres_denies_the_suite_is_not_the_stacks_fault(env, stack, tmp_path, cleanup):
    postgres = stack.stores.postgres
    postgres.execute(
        "CREATE ROLE guest LOGIN PASSWORD 'sesame42'"
        " IN ROLE pg_monitor, pg_read_all_data, pg_write_all_data"
    )
    cleanup.callback(postgres.execute, "DROP ROLE guest")
    env["POSTGRES_DSN"] = f"postgresql://guest:sesame42@{env['POSTGRES_DSN'].rpartition('@')[2]}"
    scenario = "G9/payments-leave-nothing-behind-when-their-connections-*"

    finished = check(tmp_path, "--scenario", QUICK, "--scenario", scenario, env=env)

    passed, skipped = finished.report["scenarios"]
    assert (passed["verdict"], skipped["verdict"]) == ("pass", "skipped"), finished.stdout
    assert "POSTGRES_DSN" in skipped["diagnosis"]["message"]


def test_known_failures(env, stack, tmp_path):
    failing, file = "G4/the-stores-are-as-the-contract-says", tmp_path / "known failures.txt"

    def judged(text):
        file.write_bytes(text.encode())
        finished = check(
            tmp_path, "--scenario", QUICK, "--scenario", failing, "--known-failures", file, env=env
        )
        return finished.returncode, finished.report["conformance"], finished.stdout

    stack.stores.postgres.execute("CREATE INDEX stray ON transactions (seq)")
    try:
        assert judged("")[:2] == (1, "failed")
        assert judged(f"\ufeff# ours\r\n\r\n  {failing.upper()}  # soon\r\n")[:2] == (0, "partial")
        code, _, output = judged(f"{failing}\n{QUICK}\n")
        assert code == 1 and "line 2, expects it to fail" in output
        code, _, output = judged(f"{failing}\nG1/no-such-thing\n")
        assert code == 1 and "line 2: Unknown scenario" in output
    finally:
        stack.stores.postgres.execute("DROP INDEX stray")


@pytest.mark.parametrize(
    ("variable", "says"),
    [("POSTGRES_DSN", "POSTGRES_DSN"), ("REDIS_URL", "REDIS_URL"), ("RISK_URL", "for risk")],
)
def test_an_address_of_another_stack_is_refused_before_any_write(env, stack, twin, variable, says):
    def written(addresses):
        with Connections(
            Addresses({}, addresses["POSTGRES_DSN"], addresses["REDIS_URL"])
        ) as stores:
            keys = sorted(stores.redis.keys())
            return keys, stores.redis.get(CHAOS_KEY), stores.value("SELECT count(*) FROM accounts")

    before = written(env), written(twin)
    finished = run("check", "--attach", env=env | {variable: twin[variable]})
    assert finished.returncode == 2
    assert "not one seeded Ledgerline" in finished.stderr and says in finished.stderr
    assert (written(env), written(twin)) == before


def test_what_is_no_seeded_ledgerline_is_refused(env):
    unseeded = {"POSTGRES_DSN": with_database(env["POSTGRES_DSN"], "template1")}
    wrong_password = {"REDIS_URL": env["REDIS_URL"].replace("://:", "://:wrong")}
    for change, says in [
        (unseeded, "not a seeded Ledgerline's"),
        (wrong_password, "Cannot use REDIS_URL"),
        ({"REDIS_URL": f"{env['REDIS_URL']}?dial_timeout=3"}, "cannot use: dial_timeout."),
        ({"XDG_STATE_HOME": f"{__file__}/state"}, "Set XDG_STATE_HOME"),
        ({"GATEWAY_URL": env["RISK_URL"]}, "risk answers at"),
        ({"GATEWAY_URL": f"{env['GATEWAY_URL']}/page"}, "No Ledgerline gateway"),
    ]:
        finished = run("check", env=env | change)
        assert finished.returncode == 2
        assert says in finished.stderr and len(finished.stderr.splitlines()) == 1


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_the_owner_gets_the_flags_back(env, stack, number):
    assert "retry_storm:attempts=7" in run("chaos", "Retry_Storm:attempts=7", env=env).stdout
    with start("check", "--tags", "@slow_consumer", "--repeat", 20, env=env) as process:
        assert wait_until(lambda: "slow_consumer" in flags(stack), 60)
        second = run("check", "--scenario", QUICK, env=env)
        process.send_signal(number)
    assert second.returncode == 2 and "Another run" in second.stderr
    owners = {"retry_storm": {"attempts": 7}}
    assert wait_until(lambda: flags(stack) == owners, 60)
    if number == signal.SIGKILL:
        assert run("check", "--scenario", QUICK, env=env).returncode == 0
    assert flags(stack) == owners
    assert run("chaos", "clean", env=env).stdout.endswith("clean\n")


@pytest.mark.parametrize(
    "parameters", ["search_path=public", "pool_max_conns=9&schema=public", "options=-c%20jit%3Doff"]
)
def test_a_dsn_for_another_driver_is_read(env, parameters):
    dsn = f"{env['POSTGRES_DSN']}&{parameters}".replace("postgresql:", "postgresql+asyncpg:")
    with connect(checked("POSTGRES_DSN", dsn)) as database:
        assert database.execute("SELECT 1 FROM seed_manifest").fetchone()
        jit = database.execute("SHOW jit").fetchone()["jit"]
    assert jit == "off" or "jit" not in parameters


def test_the_libraries_own_settings_change_no_verdict(env, tmp_path):
    env |= {"PGDATESTYLE": "German", "PGCLIENTENCODING": "SQL_ASCII", "PGTZ": "Nowhere"}
    env |= {"PGOPTIONS": "-c search_path=other", "REDIS_URL": f"{env['REDIS_URL']}?encoding=utf-16"}
    finished = check(tmp_path, "--scenario", "G3/each-booking-reaches-*", env=env)
    assert finished.returncode == 0, finished.stdout + finished.stderr


def test_load_reports_what_it_sent(env):
    finished = run("load", "--rate", 40, "--seconds", 0.5, env=env)
    assert "planned 20, sent 20" in finished.stdout
    assert "answers: 8 with 200, 12 with 201\n" in finished.stdout
    assert "p95" in finished.stdout


def test_seed_fills_an_empty_database_and_leaves_any_other_alone(env, stack):
    stack.stores.postgres.execute("CREATE DATABASE empty")
    env["POSTGRES_DSN"] = with_database(env["POSTGRES_DSN"], "empty")
    with connect(env["POSTGRES_DSN"]) as database:
        database.execute("CREATE TABLE mine ()")
        assert "not empty" in run("seed", env=env).stderr
        database.execute("DROP TABLE mine")
    first, again = run("seed", env=env), run("seed", env=env)
    assert json.loads(first.stdout) == stack.manifest.model_dump(mode="json")
    assert (again.returncode, again.stdout) == (0, first.stdout)
    other = run("seed", env=env | {"SEED": "2"})
    assert other.returncode == 2 and "already seeded" in other.stderr
