"""--failed, --fail-fast, --keep and --watch, and what a run prints."""

import shlex
import signal
import subprocess
import sys

import pytest

from tests.commands import check, read_until, start
from tests.mutants.mutant import Edit, Mutant

LIMIT = "G1/risk-scores-a-payment-by-itself"
BEFORE, AFTER = "G1/the-categories-are-those-in-the-database", "G1/kind-is-one-of-three-words"
THREE = [f"--scenario={it}" for it in (BEFORE, LIMIT, AFTER)]
BUG = Edit("contracts/money.py", "amount_minor > RISK", "amount_minor >= RISK")


@pytest.fixture
def project(tmp_path):
    """Options that make a user's own risk service, with a bug, the target."""
    Mutant("risk", "", BUG).write(tmp_path)
    command = (
        f"exec env -u PYTHONSAFEPATH {shlex.quote(sys.executable)} -m ledgerline_reference risk"
    )
    where = {"cwd": tmp_path, "env": {"XDG_CACHE_HOME": str(tmp_path / ".cache")}}
    return [f"--service=risk={command}", *THREE], where


def mend(folder):
    file = folder / "ledgerline_contracts/money.py"
    file.write_text(file.read_text().replace(BUG.new, BUG.old))


def verdicts(finished):
    return [(it["id"], it["verdict"]) for it in finished.report["scenarios"]]


def test_fail_fast_stops_and_failed_judges_only_that(project, tmp_path):
    words, where = project
    first = check(tmp_path / "out", *words, "--fail-fast", **where)
    assert (first.returncode, verdicts(first)) == (1, [(BEFORE, "pass"), (LIMIT, "fail")])
    assert "1 not judged" in first.stdout and "\n     Rule " in first.stdout
    assert "The categories" not in first.stdout
    mend(tmp_path)
    again = check(tmp_path / "out", *words, "--failed", **where)
    assert (again.returncode, verdicts(again)) == (0, [(LIMIT, "pass")])


def test_keep_leaves_the_stack_up_for_the_curl_line(project):
    words, where = project
    with start("check", *words, "--keep", **where) as process:
        try:
            [curl] = [it for it in read_until(process, "stays up") if "curl -i" in it]
            answer = subprocess.run(shlex.split(curl), capture_output=True, text=True).stdout
        finally:
            process.send_signal(signal.SIGINT)
    assert '"declined":true' in answer
    assert process.returncode == 1


def test_watch_restarts_on_a_change_and_judges_the_failure_first(project, tmp_path):
    words, where = project
    source = tmp_path / "ledgerline_contracts"
    with start("check", *words, "--watch", source, "--verbose", **where) as process:
        try:
            assert "2 passed, 1 failed\n" in read_until(process, "Waiting for a change")
            (source / "money.py").rename(tmp_path / "aside.py")
            read_until(process, "Waiting for a change")
            (tmp_path / "aside.py").write_text(
                (tmp_path / "aside.py").read_text().replace(BUG.new, BUG.old)
            )
            (tmp_path / "aside.py").rename(source / "money.py")
            lines = read_until(process, "Waiting for a change")
        finally:
            process.send_signal(signal.SIGINT)
        errors = process.stderr.read()
    assert lines[0] == "Files changed. Restarting risk.\n"
    assert lines[1].startswith("pass G1  Risk scores a payment")
    assert "3 passed, 0 failed\n" in lines
    assert "risk exited with 1" in errors
