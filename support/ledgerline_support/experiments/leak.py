"""6.10: how risk's resident memory grows."""

from collections.abc import Callable, Iterator
from itertools import repeat

from ledgerline_contracts import ChaosConfig, operations, tx_payload

from ..load.traffic import Traffic
from ..probes.memory import resident_mib
from ..world import World
from .arms import Reading
from .timing import seconds_of, send_score

_KEPT_MIB = 40


def _score_in_turn(world: World, scores: int) -> None:
    seconds_of(send_score(world) for _ in range(scores))


def _score_steadily(world: World, rate: float, seconds: float) -> None:
    traffic = Traffic(world, repeat((operations.RISK_SCORE, {"body": tx_payload()})), rate, seconds)
    traffic.finish()
    traffic.require_no_errors()
    traffic.require_delivered()


def warm_up(world: World, scores: int) -> None:
    """Lets a runtime grow its heap now, and sees that kept memory does not outlast the scenario."""
    resident_mib(world.stack, "risk")
    _score_in_turn(world, scores)
    before = resident_mib(world.stack, "risk")

    def restart_if_kept() -> None:
        # The contract lets it stay until a restart. It would count toward the next ceiling.
        if resident_mib(world.stack, "risk") - before > _KEPT_MIB:
            world.faults.inflict("risk", "killed")

    world.cleanup.callback(restart_if_kept)


def keep_once(world: World, config: ChaosConfig, scores: int) -> None:
    """Has risk keep memory and lose the flag. If it gives the memory back, it must grow anew."""
    before = resident_mib(world.stack, "risk")
    world.chaos.set(config)
    _score_in_turn(world, scores)
    peak = resident_mib(world.stack, "risk")
    world.chaos.reset()
    after = resident_mib(world.stack, "risk")
    if not after - before < _KEPT_MIB < peak - before:
        world.faults.inflict("risk", "killed")
        world.faults.restore()
        _score_in_turn(world, scores)


def growth_over_scores(world: World, scores: int) -> Iterator[Reading]:
    return _growth_during(world, lambda: _score_in_turn(world, scores))


def growth_under_load(world: World, rate: float, seconds: float) -> Iterator[Reading]:
    return _growth_during(world, lambda: _score_steadily(world, rate, seconds))


def _growth_during(world: World, work: Callable[[], None]) -> Iterator[Reading]:
    before = resident_mib(world.stack, "risk")
    work()
    # Memory that is handed back late must not make an off arm look better than flat.
    yield Reading("memory growth", max(resident_mib(world.stack, "risk") - before, 0), "MiB")
