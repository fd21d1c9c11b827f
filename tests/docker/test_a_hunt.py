import pytest

from ledgerline_support.common.waiting import wait_until
from tests.hunt.running import hunt
from tests.hunt.solver import solve
from tests.hunt.table import first_draw

pytestmark = [pytest.mark.docker, pytest.mark.long]


def test_a_round_on_the_exported_compose_project(cleanup, exported):
    """One fault takes the containers' traces to find, and the other their metrics."""
    causes = {"chatty_sanctions", "unbounded_cache"}
    playing = hunt(cleanup, first_draw(*causes), "--compose", exported.file, "--force")
    assert wait_until(lambda: {it["cause"] for it in solve(playing.url)} == causes, 30, 1)
    answers = [
        "--service=gateway",
        "--cause=chatty_sanctions",
        "--service=risk",
        "--cause=unbounded_cache",
    ]
    finished = playing.run("hunt", "answer", *answers)
    assert finished.returncode == 0 and "Score: 90 of 100" in finished.stdout
