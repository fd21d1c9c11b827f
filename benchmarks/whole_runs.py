"""The verdicts of whole default runs on stacks that once were judged wrongly.

`tox -e mutants` gives each patch its own scenarios alone. Here several patches share a stack,
which gets every scenario, on lanes. Each mutant's own scenarios must fail, and a legal stack must
pass them all. With a known-failures file, all the scenarios that it does not list must pass too.
"""

import argparse
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

from ledgerline_support.common.host import cores
from ledgerline_support.run.selection import matches
from tests.mutants.bench import judging
from tests.mutants.catalogue import all_mutants
from tests.mutants.legal import all_variations
from tests.mutants.mutant import Variation
from tests.mutants.verdict import escape, false_alarm, guides_known_failures

# No two mutants of a stack have a scenario in common.
STACKS = {
    "faulty-money": """gateway-sends-again-when-the-connection-drops seen-commits-before-the-total
        ledger-waits-for-fx-at-its-start any-flag-switches-on-n-plus-one stream-capped-at-500
        account-cursor-in-milliseconds local-time-labelled-utc every-third-for-every-fourth""",
    "faulty-consumers": """event-given-up-after-five-writes consumer-pauses-30-ms-an-event
        spending-total-in-an-integer-column redis-client-named-only-once no-flag-does-anything
        two-pre-fork-workers""",
    "legal": """thirty-milliseconds-in-each-hop pages-take-as-long-whatever-they-read
        json-logs-with-their-traces blocking-by-a-lock-that-every-request-passes
        outbox-polled-every-2-s idle-for-twelve-seconds-before-listening""",
    "known-failures": """no-flag-does-anything notifier-leaves-entries-pending
        risk-never-reconnects-to-redis outbox-polled-every-2-s""",
}
PATCHES = {it.name: it for it in (*all_mutants(), *all_variations())}


def together(name, patches):
    edits = [edit for it in patches for edit in it.edits]
    options = [word for it in patches for word in it.options]
    return type(patches[0])(name, "", *edits, options=options)


def known_failures(folder, patches):
    """The guide's example, and the mutants' own scenarios."""
    own = [pattern for it in patches if not isinstance(it, Variation) for pattern in it.catchers]
    (folder / "known").write_text(guides_known_failures() + "\n".join(own))
    return f"--known-failures={folder / 'known'}"


def wrong_verdict(patch, finished):
    if finished.report and any(it["known"] for it in finished.report["scenarios"]):
        unlisted = [it for it in finished.report["scenarios"] if not it["known"]]
        return false_alarm(SimpleNamespace(report={"scenarios": unlisted}))
    if isinstance(patch, Variation) or not finished.report:
        return false_alarm(finished)
    results = finished.report["scenarios"]
    own = [it for it in results if any(matches(pattern, it["id"]) for pattern in patch.catchers)]
    assert own, f"the default run has no scenario for {patch.name}"
    return escape(patch, SimpleNamespace(report={"scenarios": own}))


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.whole_runs", description=__doc__)
    parser.add_argument(
        "stacks", nargs="*", default=list(STACKS), help=f"{', '.join(STACKS)}, or one patch"
    )
    parser.add_argument("--repeats", type=int, default=10)
    asked = parser.parse_args()
    with judging() as judge, TemporaryDirectory() as folder:
        for name in asked.stacks:
            patches = [PATCHES[it] for it in STACKS.get(name, name).split()]
            options = [f"--jobs={2 * cores()}"]
            if name == "known-failures":
                options.append(known_failures(Path(folder), patches))
            right, started = Counter(), time.monotonic()
            for _ in range(asked.repeats):
                finished = judge(together(name, patches), *options)
                reasons = {it.name: wrong_verdict(it, finished) for it in patches}
                right.update(patch for patch, reason in reasons.items() if not reason)
                for reason in {*reasons.values()} - {None}:
                    print(reason, flush=True)
            print(f"{name}, in runs of {(time.monotonic() - started) / asked.repeats:.0f} s:")
            for patch in patches:
                print(f"  {right[patch.name]} of {asked.repeats} right: {patch.name}", flush=True)


if __name__ == "__main__":
    main()
