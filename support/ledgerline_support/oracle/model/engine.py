"""The search for a sequence on which stack and model differ."""

import random
from collections.abc import Callable
from contextlib import suppress

import hypothesis
from hypothesis.errors import NoSuchExample

from ledgerline_support.common.generation import no_harvested_constants, quiet_settings

from .moves import Move
from .strategies import sequences

# Given more examples, Hypothesis spends the first on tiny ones and many later ones on near copies.
_BATCH = 9


class Enough(BaseException):
    """Ends a search. Hypothesis would take an Exception for a finding, and shrink it."""


def search(differs: Callable[[tuple[Move, ...]], bool], length: int, seed: int) -> None:
    """Offers sequences until one differs and then simpler ones, unless `differs` raises Enough.

    `differs` must give the same answer whenever it is asked about the same sequence.
    """
    settings = quiet_settings(_BATCH, hypothesis.Phase.generate, hypothesis.Phase.shrink)
    mishaps: list[Exception] = []

    def judge(moves: tuple[Move, ...]) -> bool:
        try:
            return differs(moves)
        except Exception as error:
            # A fault of our own is no finding: Hypothesis would shrink it without a time limit.
            mishaps.append(error)
            raise Enough from None

    dice = random.Random(seed)
    with no_harvested_constants(), suppress(Enough):
        while True:
            with suppress(NoSuchExample):
                hypothesis.find(sequences(length), judge, settings=settings, random=dice)
                break
    if mishaps:
        raise mishaps[0]
