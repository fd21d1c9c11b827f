"""Judges many patched stacks by the real command, with the seeding and the imports done once."""

import json
import multiprocessing
import os
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

from ledgerline_support.cli.app import main
from ledgerline_support.run.options import Options
from ledgerline_support.run.run import Run
from ledgerline_support.targets.processes import commands
from ledgerline_support.targets.processes.target import fork_server

from .mutant import Variation

SEEDS_FILES = ("seed/", "contracts/seed.py", "contracts/sql.py")


@contextmanager
def judging():
    """Gives a function like `verdict.judge`, which several threads may call."""
    processes = multiprocessing.get_context("forkserver")
    processes.set_forkserver_preload([__name__, "tests.mutants.warm"])
    with ExitStack() as cleanup:
        snapshot = Options(stores="native").target().prepared(cleanup, print).snapshot

        def judge(mutant, *options):
            own_seed = any(edit.file.startswith(SEEDS_FILES) for edit in mutant.edits)
            own_contract = any(edit.file.startswith("contracts/") for edit in mutant.edits)
            with tempfile.TemporaryDirectory(prefix="ledgerline-mutant-") as name:
                folder = Path(name)
                words = ["--stores=native", "--jobs=1", f"--report={folder / 'report'}"]
                procfile = mutant.write(folder)
                words += [*mutant.options, *options]
                if _needs_its_own_commands(mutant):
                    words.append(f"--procfile={procfile}")
                arguments = (folder, words, None if own_seed else snapshot, own_contract)
                process = processes.Process(target=_check, args=arguments)
                process.start()
                process.join()
                written = folder / "report/report.json"
                return SimpleNamespace(
                    returncode=process.exitcode,
                    stdout=(folder / "stdout").read_text(),
                    stderr=(folder / "stderr").read_text(),
                    disturbed=(folder / "disturbed").exists(),
                    report=json.loads(written.read_text()) if written.exists() else None,
                )

        yield judge


def _needs_its_own_commands(patch):
    """Any other takes the reference's place, whose services start far sooner."""
    instrumented = patch.package == "ledgerline_instrumented"
    # The contract is imported before the fork, when no service has its name yet.
    by_service = any(it.file.startswith("contracts/") and "argv" in it.new for it in patch.edits)
    return by_service or isinstance(patch, Variation) or bool(patch.options) != instrumented


def _check(folder, words, snapshot, own_contract=True):
    for stream, name in ((1, "stdout"), (2, "stderr")):
        os.dup2(os.open(folder / name, os.O_WRONLY | os.O_CREAT), stream)
    # The reference looks here first for the contract, and so for itself too.
    commands.OWN_CONTRACTS = folder
    if own_contract:
        # The shared one has imported the true contract.
        fork_server.cache_clear()
    target = Options.target
    Options.target = lambda options: replace(target(options), snapshot=snapshot)
    record = Run.record

    def note_and_record(run, job, outcome):
        if outcome.disturbed:
            (folder / "disturbed").touch()
        record(run, job, outcome)

    Run.record = note_and_record
    sys.argv = ["ledgerline", "check", *words]
    main()
