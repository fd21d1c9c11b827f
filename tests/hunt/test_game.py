"""Grading, on telemetry that the test sends itself."""

import time

import pytest

from ledgerline_support.common.errors import CannotRun
from ledgerline_support.hunt.game import Game
from tests.hunt.table import first_draw
from tests.observatory.sender import Sender, span, trace_id

SLOW, FAST, EARLY = map(trace_id, (1, 2, 3))


@pytest.fixture
def game(cleanup):
    sender = Sender(cleanup)
    sender.spans("risk", span(1, 1, ms=400), span(2, 1, ms=1), span(3, 1, ms=400, ago=50))
    return Game(first_draw("slow_dependency"), sender.observatory, onset=time.time() - 30)


@pytest.mark.parametrize(("trace", "score"), [(SLOW, 100), (FAST, 80), (EARLY, 80), ("", 80)])
def test_a_trace_scores_only_if_it_shows_the_fault(game, trace, score):
    assert game.answer(" Risk", "Slow-Dependency", trace).right
    assert game.score == score
    assert game.debriefs[0].trace_id == SLOW


def test_hints_and_wrong_answers_cost_points_and_slips_do_not(game):
    for slip in [
        ("risk", "slow"),
        ("risky", "cold_cache"),
        ("", "cold_cache"),
        ("fx", "cold_cache", "abcdef"),
    ]:
        with pytest.raises(CannotRun):
            game.answer(*slip)
    assert game.answer("gateway", "slow_dependency").right is False
    assert "risk" not in game.hint().text and "risk" in game.hint().text
    assert game.answer("risk", "slow_dependency", SLOW).right
    assert game.answer("", "nothing").right is False
    assert game.score == 100 - 20 - 10 - 15


def test_giving_up_scores_nothing_afterwards(game):
    assert "slow_dependency in risk" in game.reveal().text
    assert game.answer("risk", "slow_dependency", SLOW).right and game.score == 0


@pytest.mark.parametrize(
    ("cause", "lesson"), [("n_plus_one", "traces"), ("unbounded_cache", "metrics")]
)
def test_the_debrief_says_when_the_telemetry_was_blind(cleanup, cause, lesson):
    game = Game(first_draw(cause), Sender(cleanup).observatory, onset=0)
    game.reveal()
    assert f"docs/lessons.md#{lesson}" in game.debriefs[0].blind_spot
