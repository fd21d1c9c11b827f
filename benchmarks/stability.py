"""Whether verdicts hold from run to run, on an idle host and on a busy one."""

import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, contextmanager

from tests.commands import check
from tests.mutants.catalogue.pathologies import THE_FORTY_TWO
from tests.mutants.verdict import judge

# Ends with its parent, whose end closes its input.
SPINNER = (
    "import select, sys\nwhile not select.select([sys.stdin], [], [], 0)[0]: sum(range(10**6))"
)


@contextmanager
def all_cores_busy():
    with ExitStack() as spinners:
        for _ in os.sched_getaffinity(0):
            # In sessions of their own, as the services are, to get an equal share of the CPU.
            command = [sys.executable, "-c", SPINNER]
            spinner = subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True)
            spinners.enter_context(spinner)
        yield


def tally(what, reports):
    verdicts, runs, started = Counter(), 0, time.monotonic()
    for report in reports:
        runs += 1
        for scenario in report["scenarios"]:
            verdicts[scenario["verdict"]] += 1
            if scenario["verdict"] != ("fail" if "mutant" in what else "pass"):
                print(scenario["verdict"], scenario["id"], scenario["diagnosis"], flush=True)
    each = (time.monotonic() - started) / runs
    print(f"{what}: {runs} runs of {each:.0f} s, verdicts {dict(verdicts)}", flush=True)


def report_of(*options):
    with tempfile.TemporaryDirectory() as folder:
        finished = check(folder, *options, timeout=900)
    assert finished.report, finished.stderr
    return finished.report


def idle():
    tally("idle", (report_of() for _ in range(20)))


def busy():
    with all_cores_busy():
        tally("busy", (report_of() for _ in range(10)))


def telemetry():
    runs = ["--signals=all", "--tags=@G12"]
    tally("G12, idle", (report_of(*runs) for _ in range(10)))
    with all_cores_busy():
        tally("G12, busy", (report_of(*runs) for _ in range(10)))


def shuffled():
    tally("shuffled", (report_of(f"--shuffle={order}") for order in range(10)))


def busy_mutants():
    with all_cores_busy():
        runs = (judge(it, f"--scenario={it.catchers[0]}").report for it in THE_FORTY_TWO)
        tally("busy, pathology mutants", runs)
