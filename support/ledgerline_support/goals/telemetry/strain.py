"""Makes a stack misbehave for a while, without telling the learner how."""

from collections.abc import Iterator
from contextlib import contextmanager

from ledgerline_support.client.chaos import ChaosControl
from ledgerline_support.client.flag_words import parse_config
from ledgerline_support.stack.stack import Stack

OBEYS_FLAGS = "goal G6, which a stack must pass before this can be judged"


@contextmanager
def strained(stack: Stack, words: str) -> Iterator[None]:
    # Not the scenario's own control, since a failure shows the flags that it last sent.
    chaos = ChaosControl(stack.api())
    try:
        chaos.set(parse_config([words]))
        yield
    finally:
        chaos.reset()
