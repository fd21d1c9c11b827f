"""How long each command and each target takes, start-up included."""

import shutil
import statistics
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import psutil

from ledgerline_support.settings import Settings
from ledgerline_support.stacks.addresses import with_database
from ledgerline_support.stacks.targets import open_stack
from tests.commands import ROOT, run


def timed(*words, repeats=1, **options):
    seconds = []
    for _ in range(repeats):
        started = time.monotonic()
        finished = run(*words, cwd=ROOT, timeout=900, **options)
        seconds.append(time.monotonic() - started)
        assert finished.returncode == 0, finished.stdout[-3000:] + finished.stderr
    return statistics.median(seconds)


def row(what, figure):
    print(f"| {what} | {figure if isinstance(figure, str) else f'{figure:.2f} s'} |", flush=True)


def stack_mib():
    """Proportional set sizes, which count the memory that Postgres's processes share once."""
    return sum(it.memory_full_info().pss for it in psutil.Process().children(True)) / 2**20


print("| What | Measured |\n|---|---|")
row("`ledgerline --help`", timed("--help", repeats=5))
row("`ledgerline export openapi`", timed("export", "openapi", repeats=5))
with ExitStack() as cleanup, tempfile.TemporaryDirectory() as state:
    started = time.monotonic()
    stack = open_stack(Settings(stores="native"), cleanup, print)
    row("a seeded stack is ready", time.monotonic() - started)
    env = stack.addresses.environment() | {"XDG_STATE_HOME": state}
    stack.stores.postgres.execute("CREATE DATABASE empty")
    empty = {"POSTGRES_DSN": with_database(env["POSTGRES_DSN"], "empty")}
    row("`ledgerline seed`", timed("seed", env=empty))
    row("`ledgerline chaos clean`", timed("chaos", "clean", env=env, repeats=5))
    one = "--scenario=G1/a-deposit-adds-*"
    row("one scenario on a running stack", timed("check", one, env=env, repeats=5))
    row(
        "`@pathology or @baseline`, attached",
        timed("check", "--tags=@pathology or @baseline", env=env),
    )
    row("the stack's memory after that", f"{stack_mib():.0f} MiB")
row("`behave --tags=@pathology`", timed("--tags=@pathology", program="behave"))
tox = Path(shutil.which("tox") or ROOT / ".venv/bin/tox")
timed("--notest", "-e", "acceptance", program=tox)
for name in ("baseline", "contract", "pathology", "acceptance"):
    row(f"`tox -e {name}`", timed("-e", name, program=tox))
