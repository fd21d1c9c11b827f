"""What a seed draws, and what is kept from the player."""

import json
import sys
from collections import Counter

import pytest

from ledgerline_support.hunt.censor import censor
from ledgerline_support.hunt.complaints import COMPLAINTS
from ledgerline_support.hunt.draw import LEVELS, configuration, draw
from ledgerline_support.hunt.faults import CAUSES
from tests.commands import run

DRAWS = {level: [draw(seed, level) for seed in range(400)] for level in LEVELS}


def names(drawn):
    return [fault.cause.name for fault in drawn.faults]


def test_the_same_seed_gives_the_same_round_in_another_process():
    code = "from ledgerline_support.hunt.draw import *; print([draw(7, it) for it in LEVELS])"
    again = run("-c", code, program=sys.executable, env={"PYTHONHASHSEED": "99"})
    assert again.stdout.strip() == str([DRAWS[level][7] for level in LEVELS])


def test_each_level_draws_what_it_promises():
    assert {name for it in DRAWS[1] for name in names(it)} == set(CAUSES) - {"nothing"}
    assert {len(it.faults) for it in DRAWS[1] + DRAWS[2]} == {1}
    assert 60 < sum(names(it) == ["nothing"] for it in DRAWS[2]) < 140
    assert {len(set(names(it)) - {"nothing"}) for it in DRAWS[3]} == {2}


def test_parameters_are_valid_vary_and_are_not_round():
    values = set()
    for drawn in DRAWS[1] + DRAWS[2] + DRAWS[3]:
        assert set(configuration(*drawn.faults).flags) == set(names(drawn)) - {"nothing"}
        for fault in drawn.faults:
            values |= set(fault.parameters.values())
            assert "{" not in fault.cause.debrief.format(**fault.parameters)
    assert len(values) > 200 and all(value % 5 for value in values)


def test_no_complaint_points_at_one_fault():
    sharers = Counter(it for cause in CAUSES.values() if cause.service for it in cause.complaints)
    assert set(sharers) == set(COMPLAINTS) and min(sharers.values()) >= 2


@pytest.mark.parametrize("cause", CAUSES.values(), ids=list(CAUSES))
def test_a_debrief_names_the_look_alike_and_the_cure(cause):
    assert "look-alike" in cause.debrief and "usual cure" in cause.debrief


@pytest.mark.parametrize(
    ("table", "row", "kept"),
    [
        ("logs", {"level": "info", "message": "flags now: {'cold_cache': {'load_ms': 411}}"}, None),
        ("logs", {"level": "info", "message": "Chaos version 3 in effect"}, None),
        ("logs", {"level": "error", "message": "if flags.NPlusOne:"}, "if flags.…:"),
        ("logs", {"level": "error", "message": "unhandled exception"}, "unhandled exception"),
        ("metrics", {"name": "flag_on", "labels": {"flag": "retry-storm"}}, None),
        ("spans", {"name": "PUT /api/chaos"}, None),
        ("spans", {"name": "SET ledgerline:chaos ?"}, None),
        ("spans", {"name": "risk.slow_dependency"}, "risk.…"),
    ],
)
def test_a_stacks_own_talk_of_its_flags_is_not_stored(table, row, kept):
    stored = censor(table, json.dumps(row, separators=(",", ":")))
    assert (stored and list(json.loads(stored).values())[-1]) == kept
