"""Real spinning processes, on one core."""

import os

import pytest

from ledgerline_support.common.errors import Failure
from ledgerline_support.run.trial import excuse_for
from ledgerline_support.targets.control.guardian import Guardian
from ledgerline_support.targets.control.processes import Process

pytestmark = pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs Linux")

SPIN = ["sh", "-c", "while :; do :; done"]


@pytest.fixture
def start(cleanup, monkeypatch):
    """Starts parts that share one core with the test, at a load average that excuses nothing."""
    monkeypatch.setattr(os, "getloadavg", lambda: (0, 0, 0))
    usual = os.sched_getaffinity(0)
    cleanup.callback(os.sched_setaffinity, 0, usual)
    guardian = cleanup.enter_context(Guardian())
    os.sched_setaffinity(0, {min(usual)})

    def started(command, count):
        parts = [Process("part", command, guardian) for _ in range(count)]
        for part in parts:
            part.start()
        return parts

    return started


def excuse(parts, margin=3, under_load=True):
    failure = Failure("an answer", "none within 6 s")
    failure.margin, failure.under_load = margin, under_load
    return excuse_for(failure, 0, False, parts)


def test_other_programs_excuse_a_time_out_under_load_and_nothing_else(start):
    stack = start(["sleep", "60"], 1)
    start(SPIN, 6)

    assert excuse(stack).startswith("Other programs leave a process")
    assert not excuse(stack, under_load=False)
    assert not excuse(stack, margin=None)
    assert not excuse([])


def test_a_stack_that_takes_the_cpu_itself_has_no_excuse(start):
    assert not excuse(start(SPIN, 16))
