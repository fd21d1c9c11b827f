"""Bad input gets one clear line and exit code 2, before any stack is started."""

import json

import pytest

from ledgerline_support.run.digest import suite_digest
from tests.commands import ROOT, run

NOWHERE = "http://127.0.0.1:1"


@pytest.mark.parametrize(
    ("words", "env", "says"),
    [
        ("chekc", {}, "Did you mean 'check'"),
        ("check --tagz @G1", {}, "--tags"),
        ("check --stores dokcer", {}, "'dokcer' is not one of"),
        ("check", {"LEDGERLINE_STORES": "dokcer"}, "LEDGERLINE_STORES"),
        ("check --repeat 0", {}, "--repeat"),
        ("check --tags @pathologie", {}, "Did you mean '@pathology'"),
        ("check --tags @g1", {}, "Did you mean '@G1'"),
        ("check --tags @G1 --tags @G2", {}, "No scenario is selected"),
        ("check --tags (@G1", {}, "not a tag expression"),
        ("check --tags @G10 --instrumented", {}, "No scenario is selected"),
        ("check --signals tracs", {}, "Did you mean 'traces'"),
        ("check --jobs 0", {}, "--jobs"),
        ("check --keep --jobs 2", {}, "take no --jobs"),
        ("check --watch missing", {}, "Cannot watch missing"),
        ("check --watch . --attach", {}, "--watch restarts processes"),
        ("check --scenario G1/kind-is-one-of-tree-words", {}, "kind-is-one-of-three-words"),
        ("check --full --tags @G1", {}, "--full judges every scenario"),
        ("check --service sanction=x", {}, "Did you mean 'sanctions'"),
        ("check --service risk", {}, "expected NAME=COMMAND"),
        ("check --service risk=a --service RISK=b", {}, "given twice"),
        ("check --procfile missing", {}, "Cannot read missing: No such file"),
        ("check --known-failures missing", {}, "Cannot read missing: No such file"),
        ("check --procfile a --attach", {}, "Name one target"),
        ("check --report /dev/null/x", {}, "Cannot write reports"),
        ("check --attach", {"GATEWAY_URL": "localhost:8000"}, "GATEWAY_URL is not a URL"),
        ("check --attach", {"GATEWAY_URL": "http://localhost:80x"}, "GATEWAY_URL is not a URL"),
        ("check", {"GATEWAY_URL": NOWHERE}, "No Ledgerline gateway answers"),
        ("chaos n_plus_1", {}, "Did you mean 'n_plus_one'"),
        ("chaos tail_latency:delay=5", {}, "Did you mean 'delay_ms'"),
        ("chaos tail_latency:nth=1", {}, "greater than or equal to 2"),
        ("chaos tail_latency:nth=five", {}, "whole number"),
        ("chaos clean n_plus_one", {}, "stands alone"),
        ("chaos", {"GATEWAY_URL": NOWHERE}, "No Ledgerline gateway answers"),
        ("load --rate 0", {}, "--rate"),
        ("load --rate nan", {}, "--rate"),
        ("load --rate 1e12", {}, "--rate"),
        ("seed", {"POSTGRES_DSN": "nonsense"}, "POSTGRES_DSN is not a URL"),
        ("seed", {"POSTGRES_DSN": "postgresql://u:secret@127.0.0.1:1/db"}, "Cannot seed"),
        ("up --env-file missing/file", {}, "no such folder"),
        ("export openapi --service ledgr", {}, "Did you mean 'ledger'"),
    ],
)
def test_one_clear_line(tmp_path, words, env, says):
    finished = run(*words.split(), env=env, cwd=tmp_path)
    assert (finished.returncode, finished.stdout) == (2, "")
    [line] = finished.stderr.splitlines()
    assert says in line
    assert "secret" not in line


@pytest.mark.parametrize("tags", ["@nothing", "@G1 and @G2"])
def test_plain_behave_fails_when_nothing_is_selected(tags):
    assert run(f"--tags={tags}", program="behave", cwd=ROOT).returncode == 2


def test_a_file_of_the_user_is_never_replaced(tmp_path):
    (tmp_path / ".env").write_text("API_KEY=mine\n")
    assert run("up", "--env-file", ".env", cwd=tmp_path).returncode == 2
    assert run("export", "compose", ".", cwd=tmp_path).returncode == 2
    assert [(it.name, it.read_text()) for it in tmp_path.iterdir()] == [(".env", "API_KEY=mine\n")]


def test_exports_and_version():
    assert (
        "/screen" in json.loads(run("export", "openapi", "--service", "Sanctions").stdout)["paths"]
    )
    assert "BookingEvent" in json.loads(run("export", "jsonschema").stdout)["$defs"]
    assert json.loads(run("export", "vectors").stdout)["conversions"]
    assert "CREATE TABLE accounts" in run("export", "sql").stdout
    assert suite_digest() in run("--version").stdout
