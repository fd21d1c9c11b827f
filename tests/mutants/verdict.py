"""Runs the suite against a mutant, and says whether it was caught."""

import re
import tempfile
from pathlib import Path

from tests.commands import ROOT, check


def judge(mutant, *options):
    with tempfile.TemporaryDirectory(prefix="ledgerline-mutant-") as name:
        folder = Path(name)
        words = ["--procfile", mutant.write(folder), *mutant.options, *options]
        return check(folder / "report", *words, timeout=900)


def guides_known_failures():
    guide = (ROOT / "docs/implementing.md").read_text()
    [example] = re.findall(r"```known-failures\n(.*?)```", guide, re.DOTALL)
    return example


def escape(mutant, finished):
    """Why the mutant does not count as caught, or None if it does."""
    if not finished.report:
        return f"no verdict: {finished.stderr.strip()}"
    for scenario in finished.report["scenarios"]:
        if reason := _not_caught(mutant, scenario):
            return f"{scenario['id']}: {reason}"
    return None


def false_alarm(finished):
    """Why a legal variation did not pass, or None if it did."""
    if not finished.report:
        return f"no verdict: {finished.stderr.strip()}"
    return (
        "\n".join(
            f"{it['id']}: {it['verdict']} {it['diagnosis']['message']}"
            for it in finished.report["scenarios"]
            if it["verdict"] != "pass"
        )
        or None
    )


def _not_caught(mutant, scenario):
    diagnosis = scenario["diagnosis"]
    if scenario["verdict"] != "fail":
        return f"{scenario['verdict']} {diagnosis['message'] if diagnosis else ''}"
    if diagnosis["in_setup"]:
        return f"failed in set-up: {diagnosis['message']}"
    logged = "\n".join(line for tail in diagnosis["logs"].values() for line in tail)
    if "exited with" in diagnosis["message"] or "(in an earlier scenario)" in diagnosis["message"]:
        return f"a service crashed: {diagnosis['message']}"
    if not mutant.throws and ('  File "' in logged or "internal_error:" in diagnosis["message"]):
        return f"the patch itself throws:\n{logged}"
    return None
