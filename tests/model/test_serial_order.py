import cProfile
import random
from collections import Counter

import pytest

from ledgerline_support.common.errors import Failure
from ledgerline_support.oracle.journal import Attempt
from ledgerline_support.oracle.serial_order import require_serial_order
from tests.model.histories import (
    ID,
    Call,
    History,
    arguments,
    check,
    disturb,
    honest,
    some_order_fits,
)

POOR, LOST, BUSY = "insufficient_funds", "dependency_timeout", "request_in_progress"
REUSED = "idempotency_key_reused"


def history(amounts, *calls):
    return History([Call(*call) for call in calls], [(amount, "EUR") for amount in amounts])


GOOD = {
    "overlapping calls in either order": history([5, 7], (0, 9, 7, 2), (1, 8, 5, 1)),
    "calls that touch": history([5, 7], (0, 1, 7, 2), (1, 2, 5, 1)),
    "a refusal beside the deposit": history([5], (0, 3, 5, 1), (1, 2, -5, POOR)),
    "a timeout booked much later": history([5], (0, 1, 5, LOST), (2, 3, 0, 0), (8, 9, 0, 5)),
    "a timeout never booked": history([], (0, 1, 5, LOST), (2, 3, 0, 0)),
    "a repeat of a timeout": history([5], (0, 1, 5, LOST, "k"), (2, 3, 0, 5), (4, 5, 5, 1, "k")),
    "a key in use": history([5], (0, 3, 5, 1, "k"), (1, 2, 5, BUSY, "k")),
    "a key after a refusal": history(
        [5, -5], (0, 1, -5, POOR, "k"), (2, 3, 5, 1), (4, 5, -5, 2, "k")
    ),
    "too little once converted": history([5], (0, 1, 5, 1), (2, 3, -4, POOR, None, "USD")),
}
BAD = {
    "seq against real time": (history([5, 7], (0, 1, 7, 2), (2, 3, 5, 1)), "not been sent"),
    "a stale read": (history([5], (0, 1, 5, 1), (2, 3, 0, 0)), "read the balance 0"),
    "a read from the future": (history([5], (2, 3, 5, 1), (0, 1, 0, 5)), "read the balance 5"),
    "reads that go back": (history([5], (0, 9, 5, 1), (1, 2, 0, 5), (3, 4, 0, 0)), "balance 0"),
    "a refusal despite funds": (history([5], (0, 1, 5, 1), (2, 3, -5, POOR)), POOR),
    "a limit far away": (history([], (0, 1, 5, "balance_limit")), "balance_limit"),
    "a refusal that booked": (history([5, -5], (0, 3, 5, 1), (1, 2, -5, POOR)), "not refused"),
    "a timeout booked twice": (history([5, 5], (0, 1, 5, LOST)), r"seq \[1, 2\]"),
    "a timeout booked early": (history([5], (0, 1, 0, 5), (2, 3, 5, LOST)), "not been sent"),
    "one booking for two": (history([5], (0, 2, 5, 1), (1, 3, 5, 1)), "two were told"),
    "a key booked twice": (history([5, 5], (0, 2, 5, 1, "k"), (1, 3, 5, 2, "k")), "books once"),
    "another payload let by": (history([5], (0, 1, 5, 1, "k"), (2, 3, 6, 1, "k")), "was sent"),
    "a key busy for ever": (history([5], (0, 1, 5, 1, "k"), (2, 3, 5, BUSY, "k")), "none held"),
    "a key used by a refusal": (history([], (0, 1, -5, POOR, "k"), (2, 3, 5, REUSED, "k")), "held"),
    "funds before the key": (
        history([5, -5], (0, 1, 5, 1), (2, 3, -5, 2, "k"), (4, 5, -5, POOR, "k")),
        "under the key of seq 2",
    ),
}


@pytest.mark.parametrize("name", GOOD)
def test_accepts(name):
    check(GOOD[name])


@pytest.mark.parametrize("name", BAD)
def test_rejects(name):
    wrong, words = BAD[name]
    with pytest.raises(Failure, match=words):
        check(wrong)


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        ({"balance_minor": 7}, "adds 7 to 5, leaving 7"),
        ({"seq": 1}, "seq 1 where 2 is due"),
        ({"id": ID}, "as it was answered"),
        (None, "no such seq"),
    ],
)
def test_rejects_damaged_rows(damage, words):
    given = arguments(history([5, 7], (0, 1, 5, 1), (0, 1, 7, 2)))
    [rows] = given["booked"].values()
    rows[1:] = [rows[1].model_copy(update=damage)] if damage else []
    with pytest.raises(Failure, match=words):
        require_serial_order(**given)


def test_passes_over_invalid_payloads():
    given = arguments(history([5], (0, 1, 5, 1), (2, 3, 5, "invalid_request")))
    odd = [{}, {"account_id": 7}, {"account_id": ID, "amount_minor": [], "kind": {}}]
    given["attempts"] += [Attempt(payload, "k") for payload in odd]
    require_serial_order(**given)


def test_agrees_with_trying_every_order():
    dice, verdicts = random.Random(1), Counter()
    for _ in range(2_500):
        made = honest(dice, dice.randint(2, 7), dice.randint(0, 3), dice.choice([0.1, 0.6]), 2)
        for _ in range(dice.randrange(3)):
            disturb(dice, made)
        try:
            check(made)
            accepted = True
        except Failure:
            accepted = False
        assert accepted == some_order_fits(made), made
        verdicts[accepted] += 1
    assert min(verdicts[True], verdicts[False]) > 300


def test_ten_times_the_history_is_about_ten_times_the_work():
    def calls_made(length):
        given = arguments(honest(random.Random(2), length, spread=8, doubt=0.05, keys=10**9))
        with cProfile.Profile() as profile:
            require_serial_order(**given)
        return sum(entry.callcount for entry in profile.getstats())

    assert calls_made(5_000) < 12 * calls_made(500)
