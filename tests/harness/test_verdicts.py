"""Which misses count against the stack, and which against the host."""

import os
import signal
import time
from operator import methodcaller
from types import SimpleNamespace

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ledgerline_support.common.errors import Failure, Inconclusive
from ledgerline_support.common.figures import Bounds
from ledgerline_support.common.stats import percentile
from ledgerline_support.common.waiting import wait_until
from ledgerline_support.goals.pathologies.arms import ARMS, Reading, Series, duration
from ledgerline_support.stack.logs import KEPT_BYTES, Log
from tests.commands import start


def test_percentiles_are_nearest_rank():
    samples = [50, 15, 40, 20, 35]
    assert [percentile(samples, rank) for rank in (0, 30, 40, 50, 100)] == [15, 20, 20, 35, 50]
    assert percentile(range(1, 201), 95) == 190
    with pytest.raises(ValueError, match="empty"):
        percentile([], 50)


def verdict(claim, reading, values, stalls):
    series = Series("slow_dependency", reading, dict(zip(ARMS, values, strict=True)), stalls)
    try:
        claim(series)
    except Failure:
        return "fail"
    except Inconclusive:
        return "inconclusive"
    return "pass"


@pytest.fixture
def calm(monkeypatch):
    monkeypatch.setattr(os, "getloadavg", lambda: (0, 0, 0))
    return dict.fromkeys(ARMS, 0)


@pytest.mark.parametrize(
    ("values", "stalled", "expected"),
    [
        ((5, 205, 5), {}, "pass"),
        ((5, 5, 5), {}, "fail"),
        ((5, 5, 5), dict.fromkeys(ARMS, 9), "fail"),
        ((205, 205, 205), {}, "fail"),
        ((5, 205, 205), {}, "fail"),
        ((5, 205, 205), {"on": 9, "off again": 0.06}, "fail"),
        ((5, 205, 205), {"off again": 0.2}, "inconclusive"),
        ((190, 205, 5), {}, "inconclusive"),
    ],
)
def test_the_host_is_blamed_only_for_what_it_could_cause(calm, values, stalled, expected):
    rises = methodcaller("require_rise", 100)
    assert verdict(rises, duration("score", 0), values, calm | stalled) == expected


@pytest.mark.parametrize(("waiters", "expected"), [(3, "pass"), (2, "inconclusive"), (12, "fail")])
def test_a_stall_can_hide_waiters_but_not_add_any(calm, waiters, expected):
    reading = Reading("waiters", 0, noise="down", margin=0.2)
    exactly_3 = methodcaller("require_within", "on", Bounds("3"))
    assert verdict(exactly_3, reading, (12, waiters, 12), calm | {"on": 1}) == expected


@pytest.mark.parametrize(
    ("claim", "size", "values"),
    [
        ("require_no_rise", 350, (500, 800, 5)),
        ("require_no_rise", 350, (5, 800, 800)),
        ("require_factor", 1.1, (10, 5, 4.5)),
    ],
)
def test_one_high_off_arm_makes_no_claim_true(calm, claim, size, values):
    assert verdict(methodcaller(claim, size), duration("score", 0), values, calm) == "fail"


READINGS = st.tuples(*[st.integers(0, 1000)] * 3)
STALLS = st.fixed_dictionaries({arm: st.sampled_from([0, 0.05, 9]) for arm in ARMS})


@given(READINGS, st.integers(1, 500), STALLS, st.booleans())
def test_a_claim_passes_exactly_if_it_holds_against_both_off_arms(values, size, stalls, timed):
    off, on, off_again = values
    reading = duration("score", 0) if timed else Reading("queries", 0)
    truths = {
        "require_rise": on - off >= size and on - off_again >= size,
        "require_no_rise": on - off < size and on - off_again < size,
        "require_factor": on > 0 and on >= size * off and on >= size * off_again,
    }
    for claim, holds in truths.items():
        found = verdict(methodcaller(claim, size), reading, values, stalls)
        assert (found == "pass") == holds
        assert timed or found != "inconclusive"


@given(READINGS, st.integers(0, 500), st.integers(0, 500), STALLS)
def test_a_time_that_is_too_short_is_never_put_down_to_the_host(values, lowest, width, stalls):
    claim = methodcaller("require_within", "on", Bounds(f"from {lowest} to {lowest + width} ms"))
    found = verdict(claim, duration("score", 0), values, stalls)
    assert (found == "pass") == (lowest <= values[1] <= lowest + width)
    assert found == "fail" or values[1] >= lowest


def overload(monkeypatch, idle):
    monkeypatch.setattr(os, "getloadavg", lambda: (7 * os.cpu_count(), 0, 0))
    monkeypatch.setattr(psutil, "cpu_times_percent", lambda interval: SimpleNamespace(idle=idle))


def test_a_load_that_has_passed_excuses_nothing(calm, monkeypatch):
    overload(monkeypatch, idle=90)
    holds = methodcaller("require_no_rise", 100)
    assert verdict(holds, duration("read", 0), (5, 300, 5), calm) == "fail"


def test_an_overloaded_host_excuses_a_timing_miss_and_no_count(calm, monkeypatch):
    overload(monkeypatch, idle=0)
    holds = methodcaller("require_no_rise", 100)
    assert verdict(holds, duration("read", 0), (5, 300, 5), calm) == "inconclusive"
    assert verdict(holds, Reading("queries", 0), (5, 300, 5), calm) == "fail"
    by_seconds = methodcaller("require_no_rise", 2000)
    assert verdict(by_seconds, duration("read", 0), (5, 5000, 5), calm) == "fail"


def test_a_stalled_host_makes_the_baseline_inconclusive_and_exits_3(stack, tmp_path):
    env = stack.addresses.environment() | {"XDG_STATE_HOME": str(tmp_path)}
    count = "SELECT count(*) FROM transactions WHERE NOT seeded"
    before = stack.stores.value(count)
    with start("check", "--tags=@baseline", env=env) as process:
        assert wait_until(lambda: stack.stores.value(count) > before + 30, 60)
        process.send_signal(signal.SIGSTOP)
        time.sleep(0.9)
        process.send_signal(signal.SIGCONT)
        output, _ = process.communicate(timeout=60)
    assert process.returncode == 3, output
    assert "The host stalled" in output or "The load was not delivered" in output


def test_a_log_forgets_up_to_a_place_and_keeps_its_last_words():
    log = Log("risk")
    log.add(b"old\n" * 2**18)
    mark = log.position
    log.add(b"new\n" * 2**18)
    log.forget(before=mark)
    assert log.text() == log.text(mark) == "new\n" * 2**18
    log.forget(before=log.position)
    assert len(log.text()) < 2**18
    assert log.tail(2) == ["new", "new"]


def test_a_log_keeps_a_bounded_end_and_admits_what_it_lost():
    log = Log("risk")
    log.add(b"first\n")
    for _ in range(KEPT_BYTES // 2**20):
        log.add(b"x" * 2**20)
    mark = log.position
    log.add(b"\nlast \xff\n")
    assert len(log.text()) == KEPT_BYTES
    assert log.text(mark) == "\nlast \ufffd\n"
    assert max(map(len, log.tail(5))) < 400
    with pytest.raises(Failure, match="flood"):
        log.text(0)
