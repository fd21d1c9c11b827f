"""The packages, installed outside the checkout."""

import importlib.metadata
import json
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from contextlib import ExitStack
from pathlib import Path

import pytest

from ledgerline_contracts import operations
from ledgerline_support.run.digest import suite_digest
from ledgerline_support.run.options import Options
from ledgerline_support.targets.stores import binaries
from ledgerline_support.targets.target import Launch
from tests.commands import BIN, ROOT, run
from tests.programs import NEWEST_PYTHON, program

pytestmark = pytest.mark.install


# Between them, these use every library of the suite and of both references.
SHORT_CHECK = [
    "--signals=all",
    "--scenario=G1/generated-*",
    "--scenario=G1/a-deposit-adds-*",
    "--scenario=G8/*",
    "--scenario=G9/killing-ledger-*",
    "--scenario=G11/*",
    "--scenario=G12/*one-trace*",
]
EVERY_MODULE = """
import importlib, pkgutil, ledgerline_support as top
for found in pkgutil.walk_packages(top.__path__, "ledgerline_support."):
    importlib.import_module(found.name)
"""


def uv(*words):
    subprocess.run([BIN / "uv", "--quiet", *words], check=True)


def installed(folder, *what, python=sys.executable):
    uv("venv", "--allow-existing", "--python", python, folder / "venv")
    uv("pip", "install", "--python", folder / "venv/bin/python", *what)
    return folder / "venv/bin"


def copy_of_the_tree(copy):
    """As a git repository, uncommitted changes included."""
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".git", ".tox", ".venv", ".*_cache"))
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for words in (["init", "-q"], ["add", "-A"], [*identity, "commit", "-qm", "test"]):
        subprocess.run(["git", *words], cwd=copy, check=True)
    return copy


@pytest.fixture
def repository(tmp_path):
    return copy_of_the_tree(tmp_path / "repository")


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from the source distribution, as `build` does it."""
    folder = tmp_path_factory.mktemp("wheel")
    uv("build", "--out-dir", folder, copy_of_the_tree(folder / "repository"))
    shutil.rmtree(folder / "repository")
    return next(folder.glob("*.whl"))


def require_it_works(commands, folder):
    work = folder / "a folder"
    work.mkdir()
    where = {"program": commands / "ledgerline", "cwd": work}
    imported = run("-c", EVERY_MODULE, program=commands / "python", cwd=work)
    assert imported.returncode == 0, imported.stderr
    finished = run("check", *SHORT_CHECK, "--report", "out", **where)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    report = json.loads((work / "out/report.json").read_text())
    assert report["suite_digest"] == suite_digest()
    assert {it["verdict"] for it in report["scenarios"]} == {"pass"}
    assert {it["goal"] for it in report["scenarios"]} == {"G1", "G8", "G9", "G11", "G12"}
    assert [path.name for path in work.iterdir()] == ["out"]
    for kind, file in [("compose", "reference/Dockerfile"), ("source", "Procfile")]:
        assert run("export", kind, kind, **where).returncode == 0
        assert (work / kind / file).exists()


def test_a_git_url_installs_on_the_newest_python(tmp_path, repository):
    python = program(f"python{NEWEST_PYTHON}")
    commands = installed(tmp_path, f"git+{repository.as_uri()}", python=python)
    shutil.rmtree(repository)
    require_it_works(commands, tmp_path)


def test_the_wheel_works_on_the_lowest_declared_versions(tmp_path, wheel):
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    require_it_works(installed(tmp_path, "--resolution=lowest-direct", wheel, *declared), tmp_path)


def test_whatever_the_source_imports_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    declared = {re.match(r"[\w-]+", it)[0] for it in project["dependencies"]}
    declared |= {"pydantic-core", "typing-extensions"}  # pydantic fixes their versions.
    folders = [ROOT / name for name in ("contracts", "support", "reference", "steps")]
    text = "\n".join(file.read_text() for folder in folders for file in folder.rglob("*.py"))
    statement = r"(?m)^ *(?:from (\w+)[\w.]* import|import (\w+)[\w.]*$)"
    imported = re.findall(statement, text)
    owners = importlib.metadata.packages_distributions()
    for name in {"".join(it) for it in imported} & owners.keys():
        names = {it.lower().replace("_", "-") for it in owners[name]}
        assert name.startswith("ledgerline") or names & declared, name


@pytest.mark.parametrize("removed", ["ledgerline-contracts", "ledgerline-acceptance"])
def test_neither_distribution_changes_or_removes_the_other(tmp_path, repository, wheel, removed):
    money = repository / "contracts/ledgerline_contracts/money.py"
    money.write_text(money.read_text().replace("5_000_000", "7"))
    order = [wheel, repository / "contracts"]
    for package in order if removed == "ledgerline-contracts" else order[::-1]:
        commands = installed(tmp_path, package)
    python = commands / "python"

    def limit():
        script = "from ledgerline_contracts.money import *; print(RISK_LIMIT_MINOR)"
        return int(run("-c", script, program=python, cwd=tmp_path).stdout)

    assert limit() == 7
    if removed == "ledgerline-contracts":
        words = ["check", "--scenario=G1/risk-scores-*"]
        assert run(*words, program=commands / "ledgerline", cwd=tmp_path).returncode == 0
    uv("pip", "uninstall", "--python", python, removed)
    assert limit() == (5_000_000 if removed == "ledgerline-contracts" else 7)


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
