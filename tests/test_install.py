"""The packages, installed outside the checkout."""

import json
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

from ledgerline_contracts import operations
from ledgerline_support.run.digest import suite_digest
from ledgerline_support.run.options import Options
from ledgerline_support.targets.stores import binaries
from ledgerline_support.targets.target import Launch
from tests.commands import ROOT, run

pytestmark = pytest.mark.install


def installed(folder, *what):
    subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
    subprocess.run([folder / "venv/bin/pip", "install", "--quiet", *what], check=True)
    return folder / "venv/bin"


@pytest.fixture
def repository(tmp_path):
    """The working tree as a git repository, uncommitted changes included."""
    copy = tmp_path / "repository"
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".git", ".tox", ".venv", ".*_cache"))
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for words in (["init", "-q"], ["add", "-A"], [*identity, "commit", "-qm", "test"]):
        subprocess.run(["git", *words], cwd=copy, check=True)
    return copy


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_installed_command_judges_the_reference(tmp_path, repository, source):
    package = f"git+{repository.as_uri()}"
    if source == "wheel":
        subprocess.run([sys.executable, "-m", "build", "-o", tmp_path, repository], check=True)
        [package] = tmp_path.glob("*.whl")
    ledgerline = installed(tmp_path, package) / "ledgerline"
    shutil.rmtree(repository)
    work = tmp_path / "a folder"
    work.mkdir()

    tags = "@contract or @seed or @guard or @baseline"
    finished = run("check", "--tags", tags, "--report", "out", program=ledgerline, cwd=work)

    assert finished.returncode == 0, finished.stdout + finished.stderr
    report = json.loads((work / "out/report.json").read_text())
    assert report["suite_digest"] == suite_digest()
    assert {it["verdict"] for it in report["scenarios"]} == {"pass"}
    assert len({it["goal"] for it in report["scenarios"]}) == 8
    assert [path.name for path in work.iterdir()] == ["out"]
    assert run("export", "compose", "project", program=ledgerline, cwd=work).returncode == 0
    assert (work / "project/reference/Dockerfile").exists()


def test_the_contract_package_installs_with_only_pydantic(tmp_path, repository):
    python = installed(tmp_path, repository / "contracts") / "python"
    script = (
        "import importlib.metadata as m, importlib.resources as r, ledgerline_contracts as c;"
        "print(m.requires('ledgerline-contracts'), c.openapi()['openapi'], len(c.FLAGS),"
        " [(r.files(c) / name).is_file() for name in ('py.typed', 'vectors.json')])"
    )
    printed = run("-c", script, program=python, cwd=tmp_path).stdout
    assert printed == "['pydantic<3,>=2.12'] 3.1.0 14 [True, True]\n"


def test_with_no_stores_installed_they_are_fetched_once(monkeypatch):
    usable, said = binaries._usable, []
    with tempfile.TemporaryDirectory() as name:
        cache = Path(name)
        cache.chmod(0o755)
        for finder in ("site_cache_path", "user_cache_path"):
            monkeypatch.setattr(binaries, finder, lambda _: cache)
        monkeypatch.setattr(
            binaries, "_usable", lambda it, at: cache in at.parents and usable(it, at)
        )
        for _ in range(2):
            with ExitStack() as cleanup:
                stack = Options(stores="native").target().open(cleanup, said.append, Launch())
                assert stack.api().get(operations.RATES).items
                assert all(name in stack.parts[store].command[0] for store in ("postgres", "redis"))
    assert [line.split()[:2] for line in said] == [
        ["Fetching", "redis-server"],
        ["Fetching", "postgres"],
    ]


def test_an_install_without_its_hooks_never_passes(repository):
    (repository / "environment.py").unlink()
    finished = run("check", env={"PYTHONPATH": str(repository / "support")})
    assert finished.returncode == 2
    assert finished.stderr.startswith("Nothing was judged")
