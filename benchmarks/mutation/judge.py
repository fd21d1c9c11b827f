"""Runs `ledgerline check` on a fresh stack with some changes, on scenarios in a given order."""

import json
import multiprocessing
import tempfile
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from ledgerline_support.run import hooks, testbed
from ledgerline_support.run.options import Options
from ledgerline_support.run.selection import id_of
from tests.mutants.bench import _check
from tests.mutants.mutant import Edit, Mutant

# For a stack's first answers. The rules give 60 s, but the reference takes under one.
_PATIENCE = 15
# A `*` that became `**` can ask for any amount of memory. cosmic-ray puts this exception in the
# place of a caught one, which would be a cruder bug if it were undefined.
_PRELUDE = """\
import resource
resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
class CosmicRayTestingException(Exception): pass
"""


@contextmanager
def judging():
    """Gives a function of changes and scenario ids, which several threads may call.

    It returns the scenarios' results, up to the first failure unless it is told to go on, or
    else the reason why there are none.
    """
    processes = multiprocessing.get_context("forkserver")
    processes.set_forkserver_preload([__name__, "ledgerline_support.cli.check"])
    with ExitStack() as cleanup:
        snapshot = Options(stores="native").target().prepared(cleanup, print).snapshot

        def judge(changes, scenarios, go_on=False):
            with tempfile.TemporaryDirectory(prefix="ledgerline-mutant-") as name:
                folder = Path(name)
                _write(changes, folder)
                words = ["--stores=native", "--jobs=1", f"--report={folder}/report"]
                arguments = (scenarios, folder, words + ["--fail-fast"] * (not go_on), snapshot)
                process = processes.Process(target=_check_in_order, args=arguments)
                process.start()
                process.join()
                if (report := folder / "report/report.json").exists():
                    return json.loads(report.read_text())["scenarios"]
                return (folder / "output").read_text()

        yield judge


def _write(changes, folder):
    Mutant("copy", "").write(folder)
    for file in {it.file for it in changes}:
        path = folder.joinpath(*Edit(file, "", "").place())
        lines = path.read_text().splitlines(keepends=True)
        for change in sorted((it for it in changes if it.file == file), key=lambda it: -it.start):
            lines[change.start : change.end] = [change.new]
        path.write_text(_PRELUDE + "".join(lines))


def _check_in_order(scenarios, *arguments):
    def select(offered, *_):
        by_id = {id_of(it): it for it in offered}
        return [by_id[it] for it in scenarios]

    hooks.select = select
    testbed.Launch = partial(testbed.Launch, patience=_PATIENCE)
    _check(*arguments)
