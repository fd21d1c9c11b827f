"""How long each command takes, start-up included."""

import shutil
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import psutil

from ledgerline_support.run.options import Options
from ledgerline_support.stack.addresses import with_database
from ledgerline_support.targets.target import Launch
from tests.commands import ROOT

from .timing import HEAD, row, timed


def stack_mib():
    """Proportional set sizes, which count the memory that Postgres's processes share once."""
    return sum(it.memory_full_info().pss for it in psutil.Process().children(True)) / 2**20


print(HEAD)
row("`ledgerline --help`", timed("--help", repeats=5))
row("`ledgerline export openapi`", timed("export", "openapi", repeats=5))
with ExitStack() as cleanup, tempfile.TemporaryDirectory() as state:
    started = time.monotonic()
    stack = Options(stores="native").target().open(cleanup, print, Launch())
    row("a seeded stack is ready", time.monotonic() - started)
    env = stack.addresses.environment() | {"XDG_STATE_HOME": state}
    stack.stores.postgres.execute("CREATE DATABASE empty")
    empty = {"POSTGRES_DSN": with_database(env["POSTGRES_DSN"], "empty")}
    row("`ledgerline seed`", timed("seed", env=empty))
    row("`ledgerline chaos clean`", timed("chaos", "clean", env=env, repeats=5))
    row("`ledgerline load --seconds 1`", timed("load", "--seconds=1", env=env, repeats=5))
    one = "--scenario=G1/a-deposit-adds-*"
    row("one scenario on a running stack", timed("check", one, env=env, repeats=5))
    row(
        "`@pathology or @baseline`, attached",
        timed("check", "--tags=@pathology or @baseline", env=env),
    )
    row("the stack's memory after that", f"{stack_mib():.0f} MiB")
row("`behave --tags=@pathology`", timed("--tags=@pathology", program="behave"))
tox = Path(shutil.which("tox") or ROOT / ".venv/bin/tox")
for name in ("baseline", "contract", "pathology", "acceptance"):
    timed("--notest", "-e", name, program=tox)
    row(f"`tox -e {name}`", timed("-e", name, program=tox, repeats=3))
