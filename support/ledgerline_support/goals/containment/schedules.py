"""Schedules of faults: drawn from a seed, and shrunk when they fail."""

import random
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from ledgerline_contracts import SERVICES
from ledgerline_support.stack.links import LINK_FAULTS
from ledgerline_support.stack.parts import STORES

CUT = "loses its connections"
_MOST_AT_ONCE = 3


@dataclass(frozen=True)
class Blow:
    # A part, or the two ends of a link.
    target: tuple[str, ...]
    fault: str
    seconds: float
    # Blows of one round strike together, and all is brought back when the longest is over.
    round: int

    def __str__(self) -> str:
        if len(self.target) == 2:
            what = "the link from {} to {} ".format(*self.target) + self.fault
        else:
            what = f"{self.target[0]} {'' if self.fault == CUT else 'is '}{self.fault}"
        return what if self.fault == CUT else f"{what} for {self.seconds:g} s"


Schedule = list[Blow]


def draw(seed: int, length: int, longest: float, links: Iterable[tuple[str, str]]) -> Schedule:
    """Deals from shuffled decks, so that kinds take turns and none repeats before its time."""
    chance, parts = random.Random(seed), (*SERVICES, *STORES)

    def dealt(cards: list[tuple[tuple[str, ...], str]]) -> Iterator[tuple[tuple[str, ...], str]]:
        while True:
            yield from chance.sample(cards, len(cards))

    on_links = dealt([(link, fault) for link in sorted(links) for fault in LINK_FAULTS])
    decks = [
        on_links,
        dealt([((store,), fault) for store in STORES for fault in ("killed", CUT)]),
        dealt([((part,), "frozen") for part in parts]),
        on_links,
        dealt([((part,), fault) for part in SERVICES for fault in ("killed", "stopped")]),
    ]
    schedule: Schedule = []
    number, struck = 0, set[tuple[str, ...]]()
    for index in range(length):
        target, fault = next(decks[index % len(decks)])
        if target in struck or len(struck) >= chance.randint(1, _MOST_AT_ONCE):
            number, struck = number + 1, set()
        struck.add(target)
        # Most are short, so that many fit in.
        seconds = round(longest * max(chance.random() ** 3, 0.1), 2)
        schedule.append(Blow(target, fault, seconds, number))
    return schedule


def rounds(schedule: Schedule) -> list[Schedule]:
    numbers = sorted({blow.round for blow in schedule})
    return [[blow for blow in schedule if blow.round == number] for number in numbers]


def describe(schedule: Schedule) -> str:
    return "; then ".join(" while ".join(map(str, blows)) for blows in rounds(schedule))


def shrink(schedule: Schedule, fails: Callable[[Schedule], bool]) -> Schedule:
    """Leaves out ever smaller pieces, down to single blows, wherever it then still fails."""
    size = len(schedule)
    while size > 1:
        size = (size + 1) // 2
        start = 0
        while start < len(schedule):
            shorter = schedule[:start] + schedule[start + size :]
            if shorter and fails(shorter):
                schedule = shorter
            else:
                start += size
    return schedule
