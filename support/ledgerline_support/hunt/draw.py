"""All that is left to chance in a round, drawn from its seed."""

import random
from dataclasses import dataclass
from itertools import combinations

from ledgerline_contracts import ChaosConfig

from .complaints import COMPLAINTS, Complaint
from .faults import CAUSES, NOTHING, Cause

LEVELS = {
    1: "One fault is on.",
    2: "One weaker fault is on, or none at all.",
    3: "Two faults are on at once. Answer for each.",
}
# Short in every round, so that the rates would run out within one cycle of the traffic.
_RATE_TTL_SECONDS = 2
_CLEAN_SHARE = 0.25


@dataclass(frozen=True)
class Fault:
    cause: Cause
    parameters: dict[str, int]


@dataclass(frozen=True)
class Draw:
    seed: int
    level: int
    # A clean round has one too, whose cause is `nothing`.
    faults: tuple[Fault, ...]
    complaints: tuple[Complaint, ...]
    # Seconds from the end of the baseline.
    onset: float


def configuration(*faults: Fault) -> ChaosConfig:
    flags = {it.cause.name: it.parameters for it in faults if it.cause.name != NOTHING}
    return ChaosConfig.model_validate({"flags": flags, "rate_ttl_seconds": _RATE_TTL_SECONDS})


def draw(seed: int, level: int) -> Draw:
    chance = random.Random(f"{seed} at level {level}")
    causes = _causes(chance, level)
    faults = tuple(
        Fault(cause, {name: _not_round(chance, *bounds) for name, bounds in ranges.items()})
        for cause in causes
        for ranges in [cause.weak if level == 2 else cause.strong]
    )
    themes = sorted({chance.choice(cause.complaints) for cause in causes})
    complaints = tuple(chance.choice(COMPLAINTS[theme]) for theme in themes)
    return Draw(seed, level, faults, complaints, round(chance.uniform(0.05, 0.75), 2))


def _causes(chance: random.Random, level: int) -> tuple[Cause, ...]:
    real = [cause for cause in CAUSES.values() if cause.name != NOTHING]
    if level == 1:
        return (chance.choice(real),)
    if level == 2:
        clean = chance.random() < _CLEAN_SHARE
        return (CAUSES[NOTHING] if clean else chance.choice([it for it in real if it.weak]),)
    pairs = [
        (one, other)
        for one, other in combinations(real, 2)
        if one.name not in other.not_with and other.name not in one.not_with
    ]
    return chance.choice(pairs)


def _not_round(chance: random.Random, lowest: int, highest: int) -> int:
    return chance.choice([it for it in range(lowest, highest + 1) if it % 5])
