"""Each of the fifteen answers, played once on one stack. Two faults share a round, to save time."""

import re
from contextlib import ExitStack
from urllib.parse import urlencode

import pytest

from ledgerline_contracts import SERVICES
from ledgerline_contracts.catalogue import FLAGS
from ledgerline_support.common.errors import CannotRun, Inconclusive
from ledgerline_support.common.waiting import wait_until
from ledgerline_support.hunt import stage
from ledgerline_support.hunt.faults import CAUSES
from ledgerline_support.hunt.prompt import briefing
from ledgerline_support.observatory.remote import Remote
from tests.commands import run
from tests.hunt.running import fetch
from tests.hunt.solver import solve
from tests.hunt.table import Table, first_draw
from tests.observatory.sender import logged, send

ROUNDS = [
    "nothing",
    "slow_dependency n_plus_one",
    "tail_latency missing_index",
    "pool_starvation retry_storm",
    "lock_contention healthcheck_cascade",
    "blocking_event_loop slow_consumer",
    "chatty_sanctions unbounded_cache",
    "cold_cache unhandled_exception",
]
FLAG_NAME = re.compile("|".join(FLAGS), re.IGNORECASE)


@pytest.fixture(scope="module")
def table():
    with ExitStack() as cleanup:
        yield Table(cleanup)


def test_the_rounds_hold_each_answer_once():
    assert sorted(" ".join(ROUNDS).split()) == sorted(CAUSES) == sorted([*FLAGS, "nothing"])


@pytest.mark.long
@pytest.mark.parametrize("causes", ROUNDS)
def test_the_solver_finds_what_nothing_gives_away(table, causes):
    expected, found = set(causes.split()), []
    game = table.begin(first_draw(*expected))

    def solved():
        found[:] = solve(table.url)
        return {it["cause"] for it in found} == expected

    # A busy host delays telemetry, and a player would look again too.
    assert wait_until(solved, 30, longest_pause=1), found

    for _ in range(3):
        game.hint()
    seen = all_that_a_player_sees(table, game, [it["trace"] for it in found if it["trace"]])
    assert FLAG_NAME.findall(seen) == []

    assert [game.answer(**it).right for it in found] == [True] * len(found)
    assert game.score == 50, game.points
    for debrief in game.debriefs:
        assert debrief.result.rows and not debrief.blind_spot
        assert debrief.title in fetch(f"{table.url}/debrief")


def all_that_a_player_sees(table, game, trace_ids):
    """Less the list of possible answers, which is the same in every round."""
    paths = ["/", "/metrics", "/logs", "/logs?level=warn", "/sql"]
    paths += [f"/service?{urlencode({'name': it})}" for it in SERVICES]
    paths += [f"/trace?id={it}" for it in trace_ids]
    pages = [
        re.sub('(?s)<select name="cause".*?</select>', "", fetch(table.url + it)) for it in paths
    ]
    mentions = [
        Remote(table.url).ask(
            "query",
            sql=f"SELECT it::VARCHAR AS row FROM {name} it"
            f" WHERE regexp_matches(row, '{FLAG_NAME.pattern}', 'i')",
        )["text"]
        for name in ("spans", "logs", "metrics")
    ]
    chaos = run("chaos", env=table.stack.addresses.environment())
    assert chaos.returncode == 2 and "A hunt is being played" in chaos.stderr
    said = [briefing(game, table.url), *game.hints, chaos.stdout, chaos.stderr]
    return "\n".join(pages + mentions + said)


@pytest.mark.long
def test_the_stores_passwords_are_not_stored(table):
    password = min(table.stack.addresses.passwords())
    send(table.observatory, "fx", "logs", logged(f"cannot log in with {password}"))
    page = fetch(f"{table.url}/logs?text=cannot+log+in")
    assert "cannot log in with ***" in page and password not in page


@pytest.mark.long
def test_a_round_is_void_if_its_fault_does_not_show(table, monkeypatch):
    """The stack takes the configuration, but as a stack would that has left the flag out."""
    clean = stage.configuration()
    monkeypatch.setattr(stage, "configuration", lambda *_: clean)
    monkeypatch.setattr(stage, "_TRIES", 1)
    with pytest.raises(Inconclusive) as void:
        table.begin(first_draw("unhandled_exception"))
    assert not FLAG_NAME.search(str(void.value))
    with pytest.raises(CannotRun, match="has not begun"):
        Remote(table.url).ask("hunt/hint")


@pytest.mark.long
def test_a_round_is_void_if_its_baseline_is_not_quiet(table, monkeypatch):
    monkeypatch.setattr(stage, "_TRIES", 1)
    table.stack.part("insights").kill()
    with pytest.raises(Inconclusive, match=r"baseline was not quiet: .* got status 50"):
        table.stage.take_baseline(cycles=1)
    table.stack.start(["insights"])
