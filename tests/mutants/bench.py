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

SEEDS_FILES = ("seed/", "contracts/seed.py", "contracts/sql.py")


@contextmanager
def judging():
    """Gives a function like `verdict.judge`, which several threads may call."""
    processes = multiprocessing.get_context("forkserver")
    processes.set_forkserver_preload(
        [__name__, "ledgerline_support.cli.check", "ledgerline_support.run.hooks"]
    )
    with ExitStack() as cleanup:
        snapshot = Options(stores="native").target().prepared(cleanup, print).snapshot

        def judge(mutant, *options):
            own_seed = any(edit.file.startswith(SEEDS_FILES) for edit in mutant.edits)
            with tempfile.TemporaryDirectory(prefix="ledgerline-mutant-") as name:
                folder = Path(name)
                words = ["--stores=native", "--jobs=1", f"--report={folder / 'report'}"]
                words += [f"--procfile={mutant.write(folder)}", *mutant.options, *options]
                arguments = (folder, words, None if own_seed else snapshot)
                process = processes.Process(target=_check, args=arguments)
                process.start()
                process.join()
                written = folder / "report/report.json"
                return SimpleNamespace(
                    returncode=process.exitcode,
                    stderr=(folder / "output").read_text(),
                    report=json.loads(written.read_text()) if written.exists() else None,
                )

        yield judge


def _check(folder, words, snapshot):
    output = os.open(folder / "output", os.O_WRONLY | os.O_CREAT)
    for stream in (1, 2):
        os.dup2(output, stream)
    target = Options.target
    Options.target = lambda options: replace(target(options), snapshot=snapshot)
    sys.argv = ["ledgerline", "check", *words]
    main()
