"""Hypothesis, made repeatable and quiet. Importing this takes a quarter of a second."""

import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from unittest.mock import patch

import hypothesis
from hypothesis.errors import NoSuchExample
from hypothesis.internal.conjecture import providers
from hypothesis.internal.constants_ast import Constants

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
    settings = hypothesis.settings(
        hypothesis.settings.get_profile("default"),
        max_examples=_BATCH,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
        verbosity=hypothesis.Verbosity.quiet,
    )
    mishaps: list[Exception] = []

    def judge(moves: tuple[Move, ...]) -> bool:
        try:
            return differs(moves)
        except Exception as error:
            # A fault of our own is no finding: Hypothesis would shrink it without a time limit.
            mishaps.append(error)
            raise Enough from None

    dice = random.Random(seed)
    with _no_harvested_constants(), suppress(Enough):
        while True:
            with suppress(NoSuchExample):
                hypothesis.find(sequences(length), judge, settings=settings, random=dice)
                break
    if mishaps:
        raise mishaps[0]


@contextmanager
def _no_harvested_constants() -> Iterator[None]:
    """Hypothesis mixes in constants from whatever modules are loaded, and has no switch for it.

    A seed would then mean other sequences after other scenarios, and a cache of the constants
    would be left in the user's folder.
    """
    # `create`, so that a release that renames these costs repeatability and not the verdict.
    with patch.multiple(providers, create=True, _get_local_constants=Constants, CONSTANTS_CACHE={}):
        yield
