"""What `ledgerline export source` and `export k6` write is run as a learner would run it."""

import json
import os
import subprocess

from ledgerline_contracts import ChaosConfig
from ledgerline_contracts.traffic import BASELINE_P95_MS, BASELINE_RATE
from tests.commands import BIN, ROOT, check, run
from tests.programs import program

P95 = "http_req_duration{scenario:mix}"


def test_the_suite_judges_the_exported_source_with_the_learners_changes(tmp_path):
    project = tmp_path / "my bank"
    assert run("export", "source", project).returncode == 0
    assert "opentelemetry" not in (project / "requirements.txt").read_text()
    accounts = project / "ledgerline_services/ledger/accounts.py"
    accounts.write_text(accounts.read_text().replace("asked.currency,", "'EUR',"))
    scenarios = ("--scenario=G1/a-new-account-is-*", "--scenario=G11/*")
    env = {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    finished = check(tmp_path / "report", "--procfile", project / "Procfile", *scenarios, env=env)
    verdicts = {it["id"].partition("/")[0]: it["verdict"] for it in finished.report["scenarios"]}
    assert verdicts == {"G1": "fail", "G11": "pass"}

    again = run("export", "source", project)
    assert again.returncode == 2 and "not empty" in again.stderr
    assert "'EUR'," in accounts.read_text()


def k6(folder, gateway, rate):
    """Runs the script for 3 s. Gives how k6 ended, and its summary's metrics."""
    (folder / "mix.js").write_text(run("export", "k6").stdout)
    words = ["run", "--no-usage-report", "--address=127.0.0.1:0", "--summary-export=summary.json"]
    settings = {"GATEWAY_URL": gateway, "RATE": str(rate), "DURATION": "3s", "HOME": str(folder)}
    finished = subprocess.run(
        [program("k6"), *words, "mix.js"], cwd=folder, env=settings, capture_output=True, text=True
    )
    return finished, json.loads((folder / "summary.json").read_text())["metrics"]


def test_k6_sends_the_mix_without_an_error(stack, tmp_path):
    since = stack.stores.value("SELECT now()")
    _, metrics = k6(tmp_path, stack.addresses.urls["gateway"], rate=20)
    assert metrics["http_req_failed{scenario:mix}"]["value"] == 0
    # Amounts count up from 100, so these are the first two rounds of the mix.
    booked = stack.stores.rows(
        "SELECT kind, currency, count(*) FROM transactions"
        " WHERE created_at > %s AND amount_minor < 140 GROUP BY 1, 2 ORDER BY 1, 2",
        [since],
    )
    assert [tuple(it.values()) for it in booked] == [
        ("deposit", "EUR", 4),
        ("purchase", "EUR", 18),
        ("purchase", "USD", 2),
    ]


def test_k6_fails_a_stack_that_is_slower_than_g7_allows(world, tmp_path):
    slow = {"flags": {"slow_dependency": {"delay_ms": BASELINE_P95_MS + 10}}}
    world.chaos.set(ChaosConfig.model_validate(slow))
    finished, metrics = k6(tmp_path, world.stack.addresses.urls["gateway"], rate=10)
    assert finished.returncode == 99 and P95 in finished.stderr
    assert metrics[P95]["thresholds"] == {f"p(95)<{BASELINE_P95_MS}": True}


def test_k6_has_the_figures_of_g7():
    [feature] = [it.read_text() for it in (ROOT / "features").glob("G07*.feature")]
    assert f"runs at {BASELINE_RATE} requests a second" in feature
    assert f"p95 is under {BASELINE_P95_MS} ms" in feature
