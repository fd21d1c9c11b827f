"""Shows that the suite fails each mutant, and passes each legal variation."""

import argparse
import json
import sys
import textwrap
import time
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatchcase

from ledgerline_support.run.plan import SECONDS_FILE
from ledgerline_support.run.selection import all_scenarios, id_of, matches

from .bench import judging
from .catalogue import all_mutants
from .legal import all_variations
from .mutant import Variation
from .verdict import escape, false_alarm

parser = argparse.ArgumentParser(prog="tox -e mutants --", description=__doc__)
parser.add_argument("names", nargs="*", default=["*"], help="mutants; * is a wildcard")
parser.add_argument("--jobs", type=int, default=4)
parser.add_argument("--repeat", type=int, default=1, help="judge each so many times")
parser.add_argument("--list", action="store_true", help="only name them")
parser.add_argument("--verbose", action="store_true", help="show each failure's message")
options = parser.parse_args()
IDS = [id_of(scenario) for scenario in all_scenarios()]
TIMED = {id_of(it) for it in all_scenarios() if "timing" in it.effective_tags}


def scenarios_for(patch):
    return [it for it in IDS if any(matches(pattern, it) for pattern in patch.catchers)]


def try_out(patch, judge, alone):
    """What was wrong with its verdict, or "". None if the other stacks may have hidden that."""
    started = time.monotonic()
    finished = judge(patch, *(f"--scenario={it}" for it in scenarios_for(patch)))
    results = finished.report["scenarios"] if finished.report else []
    legal = isinstance(patch, Variation)
    reason = false_alarm(finished) if legal else escape(patch, finished)
    # The other stacks count as a run's other lanes do.
    unclear = any(it["verdict"] == "inconclusive" for it in results)
    if not alone and (unclear or (reason and finished.disturbed)):
        return None
    right, wrong = ("passed ", "BLAMED ") if legal else ("caught ", "ESCAPED")
    lines = [f"{wrong if reason else right} {patch.name} ({time.monotonic() - started:.0f} s)"]
    messages = [it["diagnosis"]["message"] for it in results if it["diagnosis"] and options.verbose]
    lines += [textwrap.indent(it, "    ") for it in ([reason] if reason else messages)]
    said = "\n".join(lines)
    print(said, flush=True)
    return said if reason else ""


patches = [*all_mutants(), *all_variations()]
chosen = [it for it in patches if any(fnmatchcase(it.name, name) for name in options.names)]
for name in options.names:
    if not any(fnmatchcase(it.name, name) for it in chosen):
        parser.error(f"no mutant is called {name!r}; --list names them")
if options.list:
    print("\n".join(patch.name for patch in chosen))
    sys.exit()
chosen *= options.repeat
SECONDS = json.loads(SECONDS_FILE.read_text())
chosen.sort(key=lambda it: -sum(SECONDS.get(name, 0) for name in scenarios_for(it)))
# As in a run on lanes: a pass that rests on timing gets a quiet host.
quiet = [it for it in chosen if isinstance(it, Variation) and TIMED & {*scenarios_for(it)}]
crowd = [it for it in chosen if it not in quiet]
with judging() as judge, ThreadPoolExecutor(options.jobs) as threads:
    try:
        outcomes = list(threads.map(lambda it: try_out(it, judge, options.jobs == 1), crowd))
    finally:
        threads.shutdown(cancel_futures=True)
    quiet += [patch for patch, outcome in zip(crowd, outcomes, strict=True) if outcome is None]
    outcomes += [try_out(patch, judge, alone=True) for patch in quiet]
# Again, for whoever sees only the end of a long log.
wrong = [it for it in outcomes if it]
print(*wrong, f"mutants: {outcomes.count('')} passed, {len(wrong)} failed", sep="\n")
sys.exit(bool(wrong))
