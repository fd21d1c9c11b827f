"""A throwaway stack that would reach its owner's is stopped, and the owner's is left as it was."""

import os
import pickle
import shlex
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import replace

import psutil
import pytest
import redis

from ledgerline_contracts import SERVICES, operations
from ledgerline_contracts.events import CHAOS_KEY, STREAM
from ledgerline_support.common.errors import CannotRun
from ledgerline_support.common.waiting import wait_until
from ledgerline_support.run.options import Options
from ledgerline_support.stack.links import Link
from ledgerline_support.targets.control import connect_filter
from ledgerline_support.targets.processes.commands import reference_with
from ledgerline_support.targets.stores import binaries
from ledgerline_support.targets.target import Launch

PYTHON = shlex.quote(sys.executable)
# As a dotenv library does when told to override: nothing outside the process shows it.
OVERRIDING = """
import os, runpy
os.environ.update(line.split("=", 1) for line in open(".env").read().split())
runpy.run_module("ledgerline_reference", run_name="__main__")
"""
WIPING = """
import psycopg
with psycopg.connect(open(".env").read().strip().partition("=")[2]) as database:
    database.execute("TRUNCATE accounts CASCADE")
"""
# Writes before it does anything else, and tries again. Like JDBC, it reads no PGOPTIONS.
EAGER = """
import os, time, psycopg, redis
os.environ.pop("PGOPTIONS", None)
name, _, address = open(".env").read().strip().partition("=")
for _ in range(3000):
    try:
        if name == "REDIS_URL":
            redis.from_url(address).xadd("STREAM", {"a": "b"})
        else:
            with psycopg.connect(address) as database:
                database.execute("TRUNCATE accounts CASCADE")
        break
    except Exception:
        time.sleep(0.001)
""".replace("STREAM", STREAM)
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the filter")


@pytest.fixture(scope="module")
def prepared():
    with ExitStack() as cleanup:
        yield pickle.loads(pickle.dumps(Options(stores="native").target().prepared(cleanup, print)))


@pytest.fixture
def start(prepared, tmp_path):
    """Starts only some services of a copy, with one of its commands replaced."""
    (tmp_path / "overriding.py").write_text(OVERRIDING)
    (tmp_path / "eager.py").write_text(EAGER)

    def started(replacement, *services, announce=print):
        commands = replace(reference_with([replacement]), folder=tmp_path)
        snapshot = None if "seed" in commands.own else prepared.snapshot
        launch = Launch(hold_back=set(SERVICES) - set(services))
        return replace(prepared, commands=commands, snapshot=snapshot).open(
            cleanup, announce, launch
        )

    with ExitStack() as cleanup:
        yield started


@pytest.fixture
def owners(stack, tmp_path):
    """Writes one address of the owner's own stack to .env, and sees that the stack is unchanged."""

    def state():
        accounts = stack.stores.value("SELECT count(*) FROM accounts")
        return accounts, stack.stores.redis.xlen(STREAM), stack.stores.redis.get(CHAOS_KEY)

    before, addresses = state(), stack.addresses.environment()
    yield lambda name: (tmp_path / ".env").write_text(f"{name}={addresses[name]}\n")
    assert state() == before


@pytest.fixture
def no_filter(monkeypatch):
    """As on macOS, where the other defences stand alone."""
    monkeypatch.setattr(connect_filter, "install", lambda: None)


@on_linux
@pytest.mark.parametrize("name", ["seed", "insights"])
@pytest.mark.parametrize("variable", ["POSTGRES_DSN", "REDIS_URL"])
def test_a_program_that_writes_at_once_is_kept_from_the_owners_store(start, owners, name, variable):
    owners(variable)
    with pytest.raises(CannotRun, match=rf"{name} does not use the {variable} .* 127.0.0.1, port"):
        start(f"{name}={PYTHON} eager.py; exit 1", "insights")


@on_linux
def test_so_it_is_from_a_unix_socket(start, cleanup, tmp_path_factory, tmp_path):
    path = tmp_path_factory.mktemp("run") / "redis.sock"
    options = ["--port", "0", "--unixsocket", path, "--save", ""]
    server = subprocess.Popen([binaries.find("redis-server", print), *options], cwd=tmp_path)
    cleanup.enter_context(server)
    cleanup.callback(server.kill)
    assert wait_until(path.exists, 10)
    (tmp_path / ".env").write_text(f"REDIS_URL=unix://{path}")
    with pytest.raises(CannotRun, match=f"fx does not use the REDIS_URL .* at {path}"):
        start(f"fx={PYTHON} eager.py", "fx")
    with redis.Redis(unix_socket_path=str(path)) as theirs:
        assert theirs.dbsize() == 0


def test_a_program_may_call_what_is_no_store(start, stack):
    url = f"{stack.addresses.urls['fx']}/healthz"
    fetch = f"""{PYTHON} -c 'import urllib.request as it; it.urlopen("{url}")'"""
    copy = start(f"fx={fetch} && exec {PYTHON} -m ledgerline_reference fx", "fx")
    assert copy.health("fx").service == "fx"


def test_a_service_may_go_through_a_pooler_of_its_own(start, tmp_path):
    (tmp_path / "pooled.py").write_text(
        f"import os, runpy, {Link.__module__} as links\n"
        "with links.Link(os.environ['POSTGRES_DSN']) as link:\n"
        "    os.environ['POSTGRES_DSN'] = link.url\n"
        "    runpy.run_module('ledgerline_reference', run_name='__main__')\n"
    )
    copy = start(f"ledger={PYTHON} pooled.py ledger", "ledger")
    assert copy.api().everything(operations.LEDGER_LIST_ACCOUNTS)


@on_linux
def test_a_started_service_connects_anew_and_the_filters_helper_ends_with_it(start):
    def helpers():
        children = psutil.Process().children()
        return [
            it
            for it in children
            if connect_filter.__file__ in (it.as_dict(["cmdline"])["cmdline"] or [])
        ]

    copy = start(f"ledger=exec {PYTHON} -m ledgerline_reference ledger", "ledger")
    copy.parts["postgres"].stop()
    copy.start(["postgres"])
    listing = operations.LEDGER_LIST_ACCOUNTS
    assert wait_until(lambda: copy.api().send(listing).future.result().status == 200, 10)
    [helper] = helpers()
    copy.parts["ledger"].kill()
    assert wait_until(lambda: not helper.is_running(), 10)


@on_linux
def test_a_command_that_needs_privileges_gets_them(start, monkeypatch):
    monkeypatch.setattr(binaries, "store_user", lambda user=binaries.store_user(): user)  # noqa: B008
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    filters = "$(grep Seccomp_filters /proc/%s/status)"
    sudo = f"""[ "{filters % "$$"}" = "{filters % os.getpid()}" ] || {{ echo sudo: no; exit 1; }}"""
    said = []
    line = f"{sudo}; exec {PYTHON} -m ledgerline_reference fx"
    assert start(f"fx={line}", "fx", announce=said.append).health("fx").service == "fx"
    assert said == ["fx needs privileges, so its connections are not screened."]


@pytest.mark.parametrize(
    ("name", "variable"),
    [("seed", "POSTGRES_DSN"), ("fx", "REDIS_URL"), ("gateway", "LEDGER_URL")],
)
def test_a_sourced_file_is_caught_before_the_program_runs(start, owners, tmp_path, name, variable):
    owners(variable)
    with pytest.raises(CannotRun, match=rf"{name} exited .* \./\.env replaces the {variable} "):
        start(f"{name}=. ./.env && touch ran", name)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("reading", ["export $(xargs <.env) &&", "exec env $(cat .env)"])
def test_so_is_a_file_that_is_pasted_into_the_line(start, owners, tmp_path, reading):
    owners("POSTGRES_DSN")
    with pytest.raises(CannotRun, match="A file replaces the POSTGRES_DSN"):
        start(f"ledger={reading} touch ran", "ledger")
    assert not (tmp_path / "ran").exists()


def test_a_wrapper_that_replaces_an_address_is_stopped(start, owners):
    owners("POSTGRES_DSN")
    with pytest.raises(CannotRun, match="command for fx replaces the POSTGRES_DSN"):
        start("fx=xargs -I% env % sleep 600 <.env", "fx")


@pytest.mark.parametrize(
    ("services", "variable"),
    [
        (["ledger"], "POSTGRES_DSN"),
        (["sanctions"], "POSTGRES_DSN"),
        (["risk"], "REDIS_URL"),
        (["gateway", "ledger"], "LEDGER_URL"),
    ],
)
@pytest.mark.usefixtures("no_filter")
def test_a_program_that_overrides_an_address_itself_is_refused(start, owners, services, variable):
    owners(variable)
    with pytest.raises(CannotRun, match=f"{services[0]} does not use the {variable} that"):
        start(f"{services[0]}={PYTHON} overriding.py {services[0]}", *services)


@pytest.mark.parametrize("program", ["overriding.py seed", "wiping.py"])
@pytest.mark.usefixtures("no_filter")
def test_another_postgres_refuses_a_seed_that_goes_to_it(start, owners, tmp_path, program):
    owners("POSTGRES_DSN")
    (tmp_path / "wiping.py").write_text(WIPING)
    with pytest.raises(CannotRun, match="The seed does not use the POSTGRES_DSN that this run"):
        start(f"seed={PYTHON} {program}", "ledger")


@pytest.mark.usefixtures("no_filter")
def test_no_service_starts_after_a_seed_that_went_elsewhere(start, owners):
    owners("POSTGRES_DSN")
    with pytest.raises(CannotRun, match="made no table in the database that this run gave"):
        start(f"seed=env -u PGOPTIONS {PYTHON} overriding.py seed", "ledger")


def test_a_file_that_yields_to_the_run_is_welcome(start, tmp_path):
    (tmp_path / ".env").write_text(
        'REDIS_URL=${REDIS_URL:-redis://mine}\nPOSTGRES_DSN="$POSTGRES_DSN&search_path=public"\n'
    )
    line = f"""sh -c '"$0" -m ledgerline_reference $NAME' {PYTHON}"""
    copy = start(f"ledger=. ./.env && env $(echo A=1 NAME=ledger) {line}", "ledger")
    accounts = copy.api().everything(operations.LEDGER_LIST_ACCOUNTS)
    assert len(accounts) == copy.manifest.counts.accounts


def test_a_service_with_no_connection_yet_is_left_to_be_judged(start, tmp_path):
    (tmp_path / "stub.py").write_text(
        "import ledgerline_reference.common.runtime as it\n"
        "it.Runtime.keep_running = lambda *_: None\n"
        "import ledgerline_reference.__main__\n"
    )
    assert start(f"risk={PYTHON} stub.py risk", "risk").health("risk").service == "risk"


def test_our_seed_is_found_without_our_folder_on_path(start, monkeypatch):
    monkeypatch.setenv("PATH", os.defpath)
    assert start("seed=ledgerline seed").manifest.seed == "1"


def test_a_service_that_idles_is_awaited_with_a_word(start, tmp_path):
    said = []

    def release(words):
        said.append(words)
        (tmp_path / "risk").touch()

    line = f"until [ -e risk ]; do sleep 0.2; done; exec {PYTHON} -m ledgerline_reference risk"
    start(f"risk={line}", "risk", announce=lambda it: "for risk" in it and release(it))
    assert said == ["Waiting up to 60 s for risk: nothing listens on its HOST and PORT."]
