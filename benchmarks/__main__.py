"""Runs benchmarks and prints their figures as Markdown. Give them an idle machine."""

import argparse
import runpy
import sys

from . import stability

SCRIPTS = (
    "against_release",
    "commands",
    "targets",
    "scale",
    "driver",
    "receiver",
    "instrumented",
    "hunt",
    "seconds",
    "watch",
    "whole_runs",
)
BENCHMARKS = (*SCRIPTS, "idle", "busy", "telemetry", "shuffled", "busy_mutants")

parser = argparse.ArgumentParser(prog="tox -e bench --", description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
names = parser.parse_args().names or BENCHMARKS
if unknown := set(names) - set(BENCHMARKS):
    parser.error(f"no benchmark is called {unknown.pop()!r}")
for name in names:
    print(f"\n## {name}\n", flush=True)
    if name in SCRIPTS:
        sys.argv[1:] = []
        runpy.run_module(f"benchmarks.{name}", run_name="__main__")
    else:
        getattr(stability, name)()
