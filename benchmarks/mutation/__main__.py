"""Judges a random sample of mechanical mutants, in stages that can be stopped and taken up again.

likely    gives each mutant that has no label the scenarios that are likely to catch it
rest      gives each of those that survive the rest of the default run
together  does that for many at once, and so clears the scenarios that catch none of them
labelled  gives the labelled mutants the default run, many at once. They must pass
control   gives the unchanged reference the default run, in the same way
again     gives each caught mutant its catcher once more, and takes the catch back if it passes
report    prints the figures, and the survivors
"""

import argparse
import json
import re
import textwrap
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ledgerline_support.run.options import Options
from ledgerline_support.run.plan import SECONDS_FILE
from ledgerline_support.run.selection import all_scenarios, id_of, select

from .judge import judging
from .likely import likely
from .population import draw
from .progress import Progress

# Each sample is drawn from what the earlier ones left. Its place here, from 1, is its seed.
SAMPLES = (300, 220, 187)
# For each mutant that no check may catch: "equivalent" or "open", and why. Model-labelled.
LABELS = json.loads(Path(__file__).with_name("labels.json").read_text())
_SCENARIOS_ON_A_STACK = 24

parser = argparse.ArgumentParser(
    prog="python -m benchmarks.mutation",
    description=__doc__,
    formatter_class=argparse.RawDescriptionHelpFormatter,
)
parser.add_argument("stage", choices=re.findall("(?m)^([a-z]+)  ", __doc__))
parser.add_argument("--sample", type=int, choices=range(1, len(SAMPLES) + 1), default=1)
parser.add_argument("--mutants", default="", help="only those whose key holds this pattern")
parser.add_argument("--scenarios", default="", help="only those whose id holds this pattern")
parser.add_argument("--jobs", type=int, default=3)
parser.add_argument("--minutes", type=float, default=600, help="start nothing after so long")
parser.add_argument("--folder", type=Path, default=Path("reports/mutation"))
options = parser.parse_args()
progress = Progress(options.folder)


def sample(number):
    left = set(progress.changes)
    for seed, size in enumerate(SAMPLES[:number], 1):
        drawn = draw(left, seed)[:size]
        left -= set(drawn)
    return drawn


def default_run():
    """The quick scenarios first."""
    seconds = json.loads(SECONDS_FILE.read_text())
    chosen = [id_of(it) for it in select(all_scenarios(), Options(), "")]
    wanted = [it for it in chosen if re.search(options.scenarios, it)]
    return sorted(wanted, key=lambda it: seconds.get(it, 0))


def apart(keys):
    """In groups within which no two change the same line."""
    groups = []
    for key in keys:
        change = progress.changes[key]
        lines = {(change.file, line) for line in range(change.start, change.end)}
        if not (group := next((it for it in groups if not it[1] & lines), None)):
            groups.append(group := ([], set()))
        group[0].append(key)
        group[1].update(lines)
    return [members for members, _ in groups]


def plan(keys, scenarios):
    """Lists of mutants, each with the scenarios that it is to get on one stack."""
    alive = [it for it in keys if it not in progress.catchers]
    unlabelled = [it for it in alive if it not in LABELS]
    if options.stage == "again":
        caught = [it for it in keys if progress.catchers.get(it) in scenarios]
        return [([it], [progress.catchers[it]]) for it in caught]
    if options.stage == "likely":
        return [([it], due([it], likely(it, scenarios))) for it in unlabelled]
    groups = {
        "rest": [[it] for it in unlabelled],
        "together": apart(unlabelled),
        "labelled": apart(it for it in keys if it in LABELS),
        "control": [[]],
    }
    return [
        (group, due(group, scenarios[first : first + _SCENARIOS_ON_A_STACK]))
        for first in range(0, len(scenarios), _SCENARIOS_ON_A_STACK)
        for group in groups[options.stage]
    ]


def due(keys, scenarios):
    return [it for it in scenarios if not keys or any(it not in progress.passed[k] for k in keys)]


def work(tasks):
    end = time.monotonic() + 60 * options.minutes

    def carry_out(keys, scenarios):
        settled = options.stage != "again" and any(it in progress.catchers for it in keys)
        if scenarios and not settled and time.monotonic() < end:
            results = judge([progress.changes[it] for it in keys], scenarios, go_on=len(keys) != 1)
            lines = [keys[0] if len(keys) == 1 else f"{len(keys)} mutants"]
            for miss in progress.record(keys, results):
                lines.append("    " + textwrap.shorten(" ".join(miss), 300))
            print("\n".join(lines), flush=True)

    with judging() as judge, ThreadPoolExecutor(options.jobs) as threads:
        list(threads.map(lambda task: carry_out(*task), tasks))


def outcome(key):
    """A label wins over a catch, which must then be looked into: it may be a false failure."""
    if key in LABELS:
        return LABELS[key].partition(":")[0] + ", yet caught" * (key in progress.catchers)
    if key in progress.catchers:
        return "does not start" if progress.catchers[key] == "start" else "caught"
    return "survived" if key in progress.passed else "not judged"


def report(keys, scenarios):
    counts = Counter(map(outcome, keys))
    print(f"Sample {options.sample}: {len(keys)} of {len(progress.changes)} mutants.\n")
    print("| Outcome | Mutants |\n|---|---|")
    print("\n".join(f"| {name} | {count} |" for name, count in counts.most_common()))
    for words, more in (("that start", 0), ("in all", counts["does not start"])):
        caught = counts["caught"] + more
        if total := caught + counts["survived"]:
            print(f"\nCaught, of the rest {words}: {caught} of {total} ({caught / total:.1%}).")
    for key in sorted(it for it in keys if outcome(it) == "survived" or "yet" in outcome(it)):
        print(f"- `{key}`: {outcome(key)}, with {len(due([key], scenarios))} scenarios to go")


chosen = [it for it in sample(options.sample) if re.search(options.mutants, it)]
if options.stage == "report":
    report(chosen, default_run())
else:
    work(plan(chosen, default_run()))
