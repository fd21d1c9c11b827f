"""Shows that the suite fails each mutant, and passes each legal variation."""

import argparse
import sys
import textwrap
import time
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatchcase

from ledgerline_support.run.selection import all_scenarios, id_of, matches

from .catalogue import all_mutants
from .legal import all_variations
from .mutant import Variation
from .verdict import escape, false_alarm, judge

parser = argparse.ArgumentParser(prog="tox -e mutants --", description=__doc__)
parser.add_argument("names", nargs="*", default=["*"], help="mutants; * is a wildcard")
parser.add_argument("--jobs", type=int, default=2)
parser.add_argument("--list", action="store_true", help="only name them")
parser.add_argument("--verbose", action="store_true", help="show each failure's message")
options = parser.parse_args()

IDS = [id_of(scenario) for scenario in all_scenarios()]


def hunt(mutant):
    started = time.monotonic()
    ids = [it for it in IDS if any(matches(pattern, it) for pattern in mutant.catchers)]
    finished = judge(mutant, *(f"--scenario={it}" for it in ids))
    if isinstance(mutant, Variation):
        reason = false_alarm(finished)
        word = "BLAMED " if reason else "passed "
    else:
        reason = escape(mutant, finished)
        word = "ESCAPED" if reason else "caught "
    lines = [f"{word} {mutant.name} ({time.monotonic() - started:.0f} s)"]
    if reason:
        lines.append(textwrap.indent(reason, "    "))
    elif options.verbose:
        lines += [
            textwrap.indent(it["diagnosis"]["message"], "    ")
            for it in finished.report["scenarios"]
            if it["diagnosis"]
        ]
    print("\n".join(lines), flush=True)
    return not reason


chosen = [
    it
    for it in [*all_mutants(), *all_variations()]
    if any(fnmatchcase(it.name, name) for name in options.names)
]
for name in options.names:
    if not any(fnmatchcase(it.name, name) for it in chosen):
        parser.error(f"no mutant is called {name!r}; --list names them")
if options.list:
    print("\n".join(mutant.name for mutant in chosen))
    sys.exit()
with ThreadPoolExecutor(options.jobs) as threads:
    try:
        caught = list(threads.map(hunt, chosen))
    finally:
        threads.shutdown(cancel_futures=True)
print(f"mutants: {sum(caught)} passed, {len(caught) - sum(caught)} failed")
sys.exit(not all(caught))
