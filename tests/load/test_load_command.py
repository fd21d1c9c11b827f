"""`ledgerline load` is for watching a stack misbehave, so no flag may stop it."""

import signal

import pytest

from ledgerline_contracts import FLAGS, deadlines
from ledgerline_support.cli.load import send_load
from ledgerline_support.client.flag_words import parse_config
from ledgerline_support.common.waiting import eventually
from ledgerline_support.oracle.consumer_check import require_drained


@pytest.fixture
def load_under(world, capsys):
    def load(words, requests):
        world.chaos.set(parse_config([words]))
        send_load(100, requests / 100, world.api.urls["gateway"])
        return capsys.readouterr().out

    on_interrupt = signal.getsignal(signal.SIGINT)
    yield load
    signal.signal(signal.SIGINT, on_interrupt)
    world.chaos.reset()
    eventually(lambda: require_drained(world.stores), 60)


@pytest.mark.parametrize("words", [*FLAGS, "nightmare"])
def test_it_runs_under_each_flag_at_its_defaults(load_under, words):
    printed = load_under(words, 9 if words == "blocking_event_loop" else 4)

    assert "keeps failing" not in printed
    assert "latency from the planned send" in printed


def test_it_runs_though_no_payment_can_succeed(load_under, monkeypatch):
    monkeypatch.setattr(deadlines, "RECOVERY", 0)

    printed = load_under("slow_dependency:delay_ms=10000", 1)

    assert "A deposit keeps failing (504" in printed
    assert "planned 1, sent 1" in printed
