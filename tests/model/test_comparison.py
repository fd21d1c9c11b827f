import itertools
import re
import subprocess
import sys

import httpx
import pytest

from ledgerline_support.common.errors import Failure
from ledgerline_support.oracle.model import comparison
from ledgerline_support.oracle.model.comparison import compare
from ledgerline_support.oracle.model.engine import search


@pytest.fixture
def lie(stack, stand_in, monkeypatch):
    """Has a function change what passes between the suite and the reference."""
    with httpx.Client(base_url=stack.api().urls["gateway"], trust_env=False) as client:

        def start(liar, shrink_seconds=0.0):
            def gateway(method, path, body, key):
                def ask(body=body, key=key):
                    headers = {"Idempotency-Key": key} if key else {}
                    told = client.request(method, path, json=body or None, headers=headers).json()
                    return told["data"] or told["error"]

                return liar(ask, body, key)

            monkeypatch.setattr(comparison, "SHRINK_SECONDS", shrink_seconds)
            stand_in(gateway)

        yield start


def failure_of(world, count=3, length=60):
    with pytest.raises(Failure) as caught:
        compare(world.bank, world.stores, count, length, world.scene.fuzz_seed).require_agreement()
    return caught.value


def steps_of(failure):
    return re.findall(r"^  \d+\. (.*)", failure.seen, re.MULTILINE)


def test_the_reference_agrees_on_every_kind_of_outcome(world):
    result = compare(world.bank, world.stores, 3, 60, world.scene.fuzz_seed)
    result.require_agreement()
    assert result.sequences == 3
    assert set(result.outcomes) == {
        *("booked", "repeated", "read", "invalid_request", "sanctions_match", "risk_declined"),
        *("not_found", "idempotency_key_reused", "insufficient_funds"),
    }


def declines_at_the_limit(ask, body, key):
    told = ask()
    spends = body.get("kind") != "deposit" and body.get("amount_minor") == 5_000_000
    return {"code": "risk_declined"} if spends and "code" in told else told


def keeps_the_last_cent(ask, body, key):
    told = ask()
    return {"code": "insufficient_funds"} if told.get("seq") and not told["balance_minor"] else told


LIARS = {
    "declines at the limit": (declines_at_the_limit, "Seen: +403 risk_declined"),
    "keeps the last cent": (keeps_the_last_cent, "Seen: +409 insufficient_funds"),
    "folds keys": (lambda ask, body, key: ask(key=key and key.lower()), "key '[aA]'$"),
    "names no field": (lambda ask, body, key: ask() | {"details": []}, "details that name"),
    "has no history": (lambda ask, body, key: ask() | {"items": []}, r"the seqs \[\]"),
}


@pytest.mark.parametrize("name", LIARS)
def test_the_default_run_catches_a_stack_that(name, world, lie):
    liar, words = LIARS[name]
    lie(liar)
    assert re.search(words, str(failure_of(world)), re.MULTILINE)


def test_a_difference_is_shrunk_to_a_short_story(world, lie, capfd):
    lie(lambda ask, body, key: ask(key=None), shrink_seconds=60)
    capfd.readouterr()
    failure = failure_of(world, count=50, length=8)
    opening, first, repeat = steps_of(failure)
    assert opening == "open the EUR account"
    assert first == f"{repeat} -> seq 1, balance 1"
    assert f"LEDGERLINE_FUZZ_SEED={world.scene.fuzz_seed}" in failure.seen
    assert "sometimes" not in failure.seen
    assert "curl" in failure.exchange
    assert capfd.readouterr() == ("", "")


def test_a_single_slip_is_a_failure(world, lie):
    calls = itertools.count()
    lie(lambda ask, *_: {"code": "internal_error"} if next(calls) == 3 else ask(), 0.3)
    assert "only sometimes" in failure_of(world).seen


@pytest.mark.parametrize(
    ("answer", "waited"),
    [
        (None, False),
        ({"code": "dependency_unavailable"}, False),
        ({"code": "dependency_timeout"}, True),
    ],
)
def test_an_outage_ends_the_search_at_once(answer, waited, world, lie):
    calls = itertools.count()
    lie(lambda ask, *_: ask() if next(calls) < 5 else answer, shrink_seconds=60)
    failure = failure_of(world)
    assert next(calls) == 6
    assert failure.timed_out == (failure.margin is not None) == waited


def test_a_fault_of_the_suite_is_not_shrunk():
    calls = itertools.count()
    with pytest.raises(ZeroDivisionError):
        search(lambda moves: next(calls) / 0, 5, 1)
    assert next(calls) == 1


DRAW = """
import sys
import ledgerline_support.oracle.model.comparison
assert "hypothesis" not in sys.modules
from ledgerline_support.oracle.model.engine import Enough, search

def draw(seed):
    drawn = []
    def differs(moves):
        drawn.append(moves)
        if len(drawn) == 4:
            raise Enough
    search(differs, 30, seed)
    return drawn

first = draw(0)
import constants
assert first == draw(0) != draw(1)
"""


def test_a_seed_repeats_whatever_is_loaded_and_leaves_no_file(tmp_path):
    (tmp_path / "constants.py").write_text("NUMBERS = [-7, 101, 2.5, 'text']")
    subprocess.run([sys.executable, "-B", "-c", DRAW], cwd=tmp_path, check=True)
    assert [path.name for path in tmp_path.iterdir()] == ["constants.py"]
