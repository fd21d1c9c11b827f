"""What a run lends to one scenario, and puts back afterwards."""

from contextlib import ExitStack
from dataclasses import dataclass

from ledgerline_support.client.chaos import ChaosControl
from ledgerline_support.common.notes import Notes
from ledgerline_support.stack.faults import Faults

from .testbed import Testbed


@dataclass(frozen=True)
class Fuzzing:
    seed: int = 1
    # Overrides the features' counts of generated examples.
    examples: int | None = None


class Scene:
    def __init__(self, testbed: Testbed, fuzzing: Fuzzing) -> None:
        self.testbed = testbed
        self.stack = testbed.stack
        self.api = self.stack.api()
        self.chaos = ChaosControl(self.api)
        self.faults = Faults(self.stack)
        self.notes = Notes()
        # Closed when the scenario ends, however it ends.
        self.cleanup = ExitStack()
        self.fuzz_seed = fuzzing.seed
        self._examples = fuzzing.examples
        self.counts_lowered = False

    def examples(self, count: int) -> int:
        """`count`, unless LEDGERLINE_EXAMPLES overrides it."""
        chosen = self._examples or count
        self.counts_lowered |= chosen < count
        return chosen
