"""The folder, the terminal and the pipe that a run finds itself in."""

import shutil
from xml.etree import ElementTree

import pytest

from tests.commands import BIN, ROOT, check, run

QUICK = "--scenario=G1/kind-is-one-of-three-words"
REPORTS = ["junit.xml", "report.html", "report.json"]


@pytest.fixture
def env(stack, tmp_path):
    return stack.addresses.environment() | {"XDG_STATE_HOME": str(tmp_path / "state")}


@pytest.mark.parametrize("name", REPORTS)
def test_the_reports_of_another_tool_are_refused_by_name_and_kept(tmp_path, name):
    (tmp_path / name).write_text('<testsuites name="pytest tests"/>')
    finished = run("check", QUICK, "--report", tmp_path)
    assert finished.returncode == 2 and name in finished.stderr
    assert [it.read_text() for it in tmp_path.iterdir()] == ['<testsuites name="pytest tests"/>']


def test_repeats_have_names_of_their_own_and_a_refused_run_leaves_no_report(env, tmp_path):
    assert check(tmp_path / "green", QUICK, "--repeat=3", env=env).returncode == 0
    cases = ElementTree.parse(tmp_path / "green/junit.xml").findall(".//testcase")
    assert len({case.get("name") for case in cases}) == 3
    for number, mistake in enumerate(["--tags=@G99", "--procfile=missing", "--tagz", "--jobs=0"]):
        folder = shutil.copytree(tmp_path / "green", tmp_path / str(number))
        assert run("check", mistake, "--report", folder).returncode == 2
        assert list(folder.iterdir()) == []


def test_files_and_variables_of_other_tools_change_nothing(env, tmp_path):
    for module in (
        "docker",
        "http",
        "html",
        "hypothesis",
        "jinja2",
        "schemathesis",
        "yaml",
        "steps",
    ):
        (tmp_path / f"{module}.py").write_text("raise SystemExit('imported the wrong module')")
    (tmp_path / "behave.ini").write_text("[behave]\ntags = @nothing\n")
    model = "--scenario=G1/generated-sequences-*"
    env |= {"BEHAVE_STAGE": "dev", "LEDGERLINE_EXAMPLES": "1"}
    finished = check(tmp_path / "out", model, env=env, cwd=tmp_path)
    assert (finished.returncode, finished.stderr) == (0, "")


def test_a_latin_1_terminal_gets_the_diagnosis(env, stack):
    alter = stack.stores.postgres.execute
    alter("ALTER TABLE accounts ADD CONSTRAINT latin CHECK (holder_name !~ '東') NOT VALID")
    try:
        env |= {"PYTHONIOENCODING": "latin-1"}
        finished = run("check", "--scenario=G1/holder-name-is-stored-*", env=env, errors="replace")
    finally:
        alter("ALTER TABLE accounts DROP CONSTRAINT latin")
    assert finished.returncode == 1
    assert "\\u6771" in finished.stdout and "Error" not in finished.stderr, finished.stdout


def test_a_reader_that_leaves_does_not_change_the_exit_code(env):
    line = f"set -o pipefail; '{BIN}/ledgerline' check {QUICK} --verbose | head -1"
    finished = run("-c", line, program=shutil.which("bash"), env=env)
    assert (finished.returncode, finished.stderr) == (0, "")
    assert finished.stdout.startswith("Judging")


def test_the_digest_covers_the_hooks(tmp_path):
    for folder in ("support", "features", "steps"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    digests = set()
    for hooks in ("# one", "# another"):
        (tmp_path / "environment.py").write_text(hooks)
        digests.add(run("--version", env={"PYTHONPATH": str(tmp_path / "support")}).stdout)
    assert len(digests) == 2
