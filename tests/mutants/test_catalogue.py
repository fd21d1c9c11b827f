import pytest

from ledgerline_contracts import FLAGS
from ledgerline_support.run.selection import all_scenarios, id_of, matches
from tests.mutants.catalogue import all_mutants
from tests.mutants.legal import all_variations
from tests.mutants.mutant import Edit, Mutant
from tests.mutants.verdict import escape

MUTANTS = all_mutants()
PATCHES = [*MUTANTS, *all_variations()]
IDS = [id_of(scenario) for scenario in all_scenarios()]


def test_every_scenario_has_a_mutant_to_catch():
    patterns = [pattern for mutant in MUTANTS for pattern in mutant.catchers]
    assert [it for it in IDS if not any(matches(pattern, it) for pattern in patterns)] == []


def test_every_mutant_names_scenarios_that_exist():
    patterns = [pattern for mutant in PATCHES for pattern in mutant.catchers or ["(none)"]]
    assert [pattern for pattern in patterns if not any(matches(pattern, it) for it in IDS)] == []


def test_names_are_unique_and_each_pathology_has_its_three():
    names = [mutant.name for mutant in PATCHES]
    assert len(set(names)) == len(names)
    assert {f"{flag}-{way}" for flag in FLAGS for way in ("inert", "stuck", "faked")} <= set(names)


@pytest.mark.parametrize("mutant", PATCHES, ids=lambda mutant: mutant.name)
def test_the_patch_applies_and_compiles(mutant):
    files = mutant.patched_files()
    assert files or mutant.options
    for (_, name), text in files.items():
        if name.endswith(".py"):
            compile(text, name, "exec")


def test_a_patch_that_no_longer_applies_fails_loudly():
    with pytest.raises(AssertionError, match="0 times"):
        Mutant("stale", "G1/*", Edit("risk.py", "no such text", "")).patched_files()


@pytest.mark.parametrize(
    ("verdict", "diagnosis", "caught"),
    [
        ("fail", {}, True),
        ("pass", {}, False),
        ("inconclusive", {}, False),
        ("fail", {"in_setup": True}, False),
        ("fail", {"message": "risk exited with 1"}, False),
        ("fail", {"logs": {"risk": ['  File "risk.py", line 3']}}, False),
    ],
)
def test_only_a_fail_on_the_subject_catches(verdict, diagnosis, caught):
    usual = {"message": "Expected: 201", "in_setup": False, "logs": {}}
    scenario = {"id": "G1/x", "verdict": verdict, "diagnosis": usual | diagnosis}
    finished = type("Finished", (), {"report": {"scenarios": [scenario]}})
    assert (escape(Mutant("m", "G1/x"), finished) is None) == caught
