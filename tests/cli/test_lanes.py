"""Lanes give the verdicts of a serial run, and one failure costs only itself."""

import shlex
import sys

import pytest

from ledgerline_support.stack.ports import reserve_port
from tests.commands import check
from tests.mutants.catalogue import all_mutants
from tests.mutants.mutant import Edit, Mutant


def verdicts(finished):
    assert finished.report, finished.stderr
    return [(it["id"], it["verdict"]) for it in finished.report["scenarios"]]


def test_lanes_give_the_report_of_a_serial_run(judge):
    mutant = Mutant("m", "", Edit("contracts/money.py", "minor > RISK", "minor >= RISK"))
    chosen = ["--scenario=G1/risk-*", "--scenario=G11/*"]
    serial, side_by_side = (judge(mutant, *chosen, f"--jobs={jobs}") for jobs in (1, 2))
    assert "2 copies" in side_by_side.stdout
    assert verdicts(side_by_side) == verdicts(serial)
    assert {verdict for _, verdict in verdicts(serial)} == {"pass", "fail"}


def test_a_stack_with_a_fixed_port_is_judged_on_one_copy(tmp_path, cleanup):
    port = reserve_port(cleanup)
    script = (
        f"import runpy, socket; held = socket.create_server(('127.0.0.1', {port}));"
        "runpy.run_module('ledgerline_reference', run_name='__main__')"
    )
    risk = f"--service=risk=exec {shlex.join([sys.executable, '-c', script, 'risk'])}"
    chosen = ["--scenario=G9/with-risk-stopped-*", "--scenario=G1/risk-*"]
    finished = check(tmp_path, risk, *chosen, "--jobs=2")
    assert finished.returncode == 0, finished.stdout + finished.stderr
    assert "Judging on one stack" in finished.stderr


@pytest.mark.parametrize(
    ("name", "later"),
    [
        ("notifier-leaves-entries-pending", "G9/with-insights-stopped-*"),
        ("risk-never-reconnects-to-redis", "G9/the-services-come-back-to-postgres-*"),
    ],
)
def test_a_fault_that_lasts_fails_its_own_scenario_alone(judge, name, later):
    [mutant] = [it for it in all_mutants() if it.name == name]
    chosen = [f"--scenario={it}" for it in (*mutant.catchers, later)]
    found = verdicts(judge(mutant, "--jobs=1", *chosen))
    assert [verdict for _, verdict in found] == ["fail"] * len(mutant.catchers) + ["pass"]
