"""Traffic beside a scenario keeps its answers, but not without end."""

import itertools
import os
import time
from contextlib import nullcontext
from functools import partial
from types import SimpleNamespace

import psutil
import pytest

from ledgerline_contracts import operations
from ledgerline_support.client.api import Api
from ledgerline_support.client.http import Http
from ledgerline_support.common.errors import Failure, Inconclusive, require
from ledgerline_support.common.waiting import wait_until
from ledgerline_support.run.trial import could_be_starved, excuse_for
from ledgerline_support.stack.addresses import Addresses
from ledgerline_support.stack.faults import Faults
from ledgerline_support.stack.stack import Stack
from ledgerline_support.targets.control.guardian import Guardian
from ledgerline_support.targets.control.processes import Process
from ledgerline_support.traffic import background


def test_huge_answers_end_the_traffic_instead_of_filling_the_memory(serve, monkeypatch):
    monkeypatch.setattr(background, "_MOST_KEPT_MIB", 3)
    server = serve(lambda peer: peer.answer(200, b" " * 2**20))
    plan = itertools.repeat((operations.RATES, {}))

    with Http() as http:
        traffic = background.Traffic(Api(http, {"gateway": server.url}), plan, 100, 60)
        with traffic, pytest.raises(Inconclusive, match="over 3 MiB"):
            traffic.finish()

    assert len(traffic.samples) == 3


@pytest.mark.parametrize(
    ("margin", "under_load", "load_per_core", "starved"),
    [
        (0.5, False, 0, True),
        (5, False, 0, False),
        (5, True, 0, True),
        (5, False, 7, True),
        (None, True, 7, False),
    ],
)
def test_other_lanes_can_cause_a_long_delay_under_load_but_no_wrong_answer(
    serve, monkeypatch, margin, under_load, load_per_core, starved
):
    monkeypatch.setattr(os, "getloadavg", lambda: (load_per_core * os.cpu_count(), 0, 0))
    server = serve(lambda peer: peer.answer())
    plan = itertools.repeat((operations.RATES, {}))

    with Http() as http, pytest.raises(Failure) as raised:
        api = Api(http, {"gateway": server.url})
        with background.Traffic(api, plan, 10, 60) if under_load else nullcontext():
            require(False, "payments succeed", "none", margin=margin)

    assert could_be_starved(raised.value) == starved


@pytest.mark.parametrize(
    ("status", "load_per_core", "excused"), [(504, 7, True), (504, 5, False), (500, 7, False)]
)
def test_an_overloaded_host_excuses_a_time_out_that_is_found_after_the_load(
    serve, monkeypatch, status, load_per_core, excused
):
    monkeypatch.setattr(os, "getloadavg", lambda: (load_per_core * os.cpu_count(), 0, 0))
    monkeypatch.setattr(psutil, "cpu_times_percent", lambda interval: SimpleNamespace(idle=0))
    server = serve(lambda peer: peer.answer(status))
    plan = itertools.repeat((operations.RATES, {}))

    started = time.monotonic()
    with Http() as http:
        with background.Traffic(Api(http, {"gateway": server.url}), plan, 10, 60) as traffic:
            assert wait_until(lambda: traffic.samples, 10)
        with pytest.raises(Failure) as raised:
            traffic.require_no_errors()

    assert bool(excuse_for(raised.value, 0, after_load=http.load_ended > started)) == excused
    assert not excuse_for(raised.value, 0, after_load=False)


@pytest.mark.parametrize(("command", "starved"), [("sleep 60", True), ("exit 1", False)])
def test_other_lanes_can_explain_a_slow_restart_under_load(
    serve, cleanup, monkeypatch, command, starved
):
    server = serve(lambda peer: peer.answer(503))
    addresses = Addresses({"fx": server.url}, "postgresql://unused", "redis://unused")
    stack, guardian = Stack("", addresses, cleanup), cleanup.enter_context(Guardian())
    stack.parts = {"fx": Process("fx", ["sh", "-c", command], guardian)}
    monkeypatch.setattr(stack, "start", partial(stack.start, seconds=0.2 if starved else 60))
    plan = itertools.repeat((operations.FX_RATES, {}))
    with (
        pytest.raises(Failure, match="it starts again") as raised,
        background.Traffic(stack.api(), plan, 10, 60),
    ):
        Faults(stack).restart(["fx"])

    assert could_be_starved(raised.value) == starved
