"""The layers and the manual."""

import doctest
import re
import shlex
import shutil

import pytest
import typer.main

from docs.generate import pages
from ledgerline_support.cli.app import app
from ledgerline_support.run.known_failures import KnownFailures
from ledgerline_support.run.options import Options
from ledgerline_support.run.selection import all_scenarios, id_of, select
from ledgerline_support.targets.processes.commands import NAMES, read_procfile
from tests.commands import ROOT, run
from tests.mutants.catalogue.pathologies import NO_FLAGS
from tests.mutants.mutant import Mutant
from tests.mutants.verdict import guides_known_failures, judge
from tests.programs import program

MANUAL = sorted(page for it in ("", "docs/", "examples/*/") for page in ROOT.glob(f"{it}*.md"))
TEXT = "\n".join(page.read_text() for page in MANUAL)


@pytest.mark.parametrize(
    ("file", "forbidden"),
    [
        ("support/ledgerline_support/common/stats.py", "ledgerline_reference"),
        ("reference/ledgerline_reference/risk.py", "ledgerline_support"),
        ("contracts/ledgerline_contracts/money.py", "ledgerline_support"),
        ("steps/page.py", "ledgerline_reference"),
    ],
)
def test_a_forbidden_import_is_rejected(tmp_path, file, forbidden):
    for folder in ("contracts", "support", "reference", "steps"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    with (tmp_path / file).open("a") as source:
        source.write(f"import {forbidden}\n")
    path = {"PYTHONPATH": "contracts:support:reference"}
    finished = run("--no-cache", program="lint-imports", cwd=tmp_path, env=path)
    assert finished.returncode == 1
    assert f"-> {forbidden}" in finished.stdout


def test_the_generated_pages_are_current():
    stale = [path.name for path, text in pages().items() if path.read_text() != text]
    assert stale == [], "run `python -m docs.generate`"


def test_the_library_examples_run():
    outcome = doctest.testfile(str(ROOT / "docs/library.md"), module_relative=False)
    assert outcome.attempted and not outcome.failed


def test_links_lead_somewhere():
    for page in MANUAL:
        for target, anchor in re.findall(r"\]\(([^)#:]*)(#[^)]*)?\)", page.read_text()):
            path = page.parent / target if target else page
            assert path.exists(), (page.name, target)
            if anchor:
                headings = re.findall("^#+ (.*)", path.read_text(), re.MULTILINE)
                assert anchor[1:] in [it.lower().replace(" ", "-") for it in headings], anchor


@pytest.mark.parametrize("line", re.findall(r"^ledgerline (.*?)(?: +[#>].*)?$", TEXT, re.MULTILINE))
def test_each_command_in_the_manual_parses_and_selects_something(line):
    command, words = typer.main.get_command(app), shlex.split(line)
    while hasattr(command, "commands") and words and not words[0].startswith("-"):
        command = command.commands[words.pop(0)]
    options = command.make_context("ledgerline", words).params
    tags, ids = " and ".join(options.get("tags") or ()), list(options.get("scenario") or ())
    assert select(
        all_scenarios(), Options(tags=tags, scenario=ids, signals=options.get("signals") or ()), ""
    )


def test_the_files_in_the_manual_are_read(tmp_path):
    blocks = dict(re.findall(r"```(procfile|known-failures)\n(.*?)```", TEXT, re.DOTALL))
    for name, text in blocks.items():
        (tmp_path / name).write_text(text)
    assert set(read_procfile(tmp_path / "procfile").own) == set(NAMES)
    assert KnownFailures(tmp_path / "known-failures").stale() == []


def test_the_ci_recipe_passes_actionlint(tmp_path):
    [recipe] = re.findall(r"```yaml\n(name: Acceptance.*?)```", TEXT, re.DOTALL)
    (tmp_path / "acceptance.yml").write_text(recipe)
    finished = run("acceptance.yml", program=program("actionlint"), cwd=tmp_path)
    assert finished.returncode == 0, finished.stdout


@pytest.mark.long
def test_the_known_failures_in_the_guide_suit_a_stack_whose_flags_do_nothing(tmp_path):
    (tmp_path / "known").write_text(guides_known_failures())
    words = ["--tags=@G5 or @G6 or @G8 or @spoiler", "--known-failures", tmp_path / "known"]
    finished = judge(Mutant("no flags", "", NO_FLAGS), *words)
    assert finished.returncode == 0, finished.stdout


def test_every_setting_is_in_the_manual():
    variables = {f"LEDGERLINE_{name.upper()}" for name in Options.model_fields} - {
        "LEDGERLINE_SEED"
    }
    assert {name for name in variables if name not in TEXT} == set()


def test_scenario_ids_are_unique():
    scenarios = all_scenarios()
    assert len({id_of(it) for it in scenarios}) == len(scenarios)


def test_every_step_is_defined():
    finished = run("--dry-run", "--format=plain", "--summary", program="behave", cwd=ROOT)
    assert finished.returncode == 0, finished.stdout[-2000:]
    assert "undefined" not in finished.stdout
