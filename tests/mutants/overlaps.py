"""Shows that no flag passes for another: each in turn stands in for the thirteen others."""

import argparse
import sys

from ledgerline_contracts import FLAGS
from ledgerline_support.run.selection import matches

from .catalogue.pathologies import SCENARIOS, flags_become
from .mutant import Mutant
from .verdict import judge

# The stand-in's wait, if it has one, is as long as the one that was asked for.
STAND_IN = """ChaosState.model_validate({{'version': 0, 'flags': {{{flag!r}: {{
    name: value for it in asked.values() for key, value in it if key.endswith('_ms')
    for name in {waits!r}
}}}} if asked else {{}}}}).flags"""

parser = argparse.ArgumentParser(prog="tox -e overlaps --", description=__doc__)
parser.add_argument("flags", nargs="*", default=list(FLAGS))
overlaps = 0
for flag in parser.parse_args().flags:
    waits = [it.name for it in FLAGS[flag].parameters if it.name.endswith("_ms")]
    mutant = Mutant(flag, "", flags_become(STAND_IN.format(flag=flag, waits=waits)))
    others = {other: pattern for other, pattern in SCENARIOS.items() if other != flag}
    results = judge(mutant, *(f"--scenario={it}" for it in others.values())).report["scenarios"]
    verdicts = {
        other: next(it["verdict"] for it in results if matches(pattern, it["id"]))
        for other, pattern in others.items()
    }
    not_failed = {other: verdict for other, verdict in verdicts.items() if verdict != "fail"}
    overlaps += list(verdicts.values()).count("pass")
    print(f"{flag}: fails {len(verdicts) - len(not_failed)} of {len(verdicts)}", not_failed or "")
sys.exit(bool(overlaps))
