"""6.10: how risk's resident memory grows."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import repeat

from ledgerline_contracts import ChaosConfig, operations, tx_payload
from ledgerline_support.client.api import Api
from ledgerline_support.client.chaos import ChaosControl
from ledgerline_support.evidence.memory import resident_mib
from ledgerline_support.goals.timed_calls import seconds_of, send_score
from ledgerline_support.stack.faults import Faults
from ledgerline_support.stack.stack import Stack
from ledgerline_support.traffic.background import Traffic

from .arms import Reading

_KEPT_MIB = 24


def _score_in_turn(api: Api, scores: int) -> None:
    seconds_of(send_score(api) for _ in range(scores))


def _score_steadily(api: Api, rate: float, seconds: float) -> None:
    with Traffic(
        api, repeat((operations.RISK_SCORE, {"body": tx_payload()})), rate, seconds
    ) as traffic:
        traffic.finish()
    traffic.require_no_errors()
    traffic.require_delivered()


def warm_up(api: Api, faults: Faults, cleanup: ExitStack, scores: int) -> None:
    """Lets a runtime grow its heap now, and sees that kept memory does not outlast the scenario."""
    resident_mib(faults.stack, "risk")
    _score_in_turn(api, scores)
    before = resident_mib(faults.stack, "risk")

    def restart_if_kept() -> None:
        # The contract lets it stay until a restart. It would count toward the next ceiling.
        if resident_mib(faults.stack, "risk") - before > _KEPT_MIB:
            faults.inflict("risk", "killed")

    cleanup.callback(restart_if_kept)


def keep_once(chaos: ChaosControl, faults: Faults, config: ChaosConfig, scores: int) -> None:
    """Has risk keep memory and lose the flag. If it gives the memory back, it must grow anew."""
    before = resident_mib(faults.stack, "risk")
    chaos.set(config)
    _score_in_turn(chaos.api, scores)
    peak = resident_mib(faults.stack, "risk")
    chaos.reset()
    after = resident_mib(faults.stack, "risk")
    if not after - before < _KEPT_MIB < peak - before:
        faults.inflict("risk", "killed")
        faults.restore()
        _score_in_turn(chaos.api, scores)


def growth_over_scores(stack: Stack, api: Api, scores: int) -> Iterator[Reading]:
    return _growth_during(stack, lambda: _score_in_turn(api, scores))


def growth_under_load(stack: Stack, api: Api, rate: float, seconds: float) -> Iterator[Reading]:
    return _growth_during(stack, lambda: _score_steadily(api, rate, seconds))


def _growth_during(stack: Stack, work: Callable[[], None]) -> Iterator[Reading]:
    before = resident_mib(stack, "risk")
    work()
    # Memory that is handed back late must not make an off arm look better than flat.
    yield Reading("memory growth", max(resident_mib(stack, "risk") - before, 0), "MiB")
