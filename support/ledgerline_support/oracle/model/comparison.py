"""Searches for a sequence on which the stack and the model differ, and tells it briefly."""

import time
from collections import Counter
from dataclasses import dataclass, field

from ledgerline_support.common.errors import Failure
from ledgerline_support.oracle.bank import Bank
from ledgerline_support.stack.connections import Connections

from .moves import Move
from .play import Play
from .tables import Tables

SHRINK_SECONDS = 10.0

_LONGEST_STORY = 15


@dataclass
class Comparison:
    bank: Bank
    tables: Tables
    seed: int
    sequences: int = 0
    outcomes: Counter[str] = field(default_factory=Counter)
    shortest: Play | None = None
    # Each sequence is judged once. A stack that differs only sometimes then looks steady.
    _verdicts: dict[tuple[Move, ...], bool] = field(default_factory=lambda: {(): False})
    _cut_off: bool = False

    @property
    def summary(self) -> str:
        counts = ", ".join(f"{count} {outcome}" for outcome, count in self.outcomes.most_common())
        return f"{self.sequences} sequences (LEDGERLINE_FUZZ_SEED={self.seed}): {counts or 'none'}"

    def run(self, count: int, length: int) -> None:
        # Only now, since every run loads the steps and most have no use for Hypothesis.
        from .engine import Enough, search

        deadline = None

        def differs(moves: tuple[Move, ...]) -> bool:
            nonlocal deadline
            verdict = self._differs(moves)
            if self.shortest:
                deadline = deadline or time.monotonic() + SHRINK_SECONDS
            done = time.monotonic() > deadline if deadline else self.sequences >= count
            if done or self._cut_off:
                raise Enough
            return verdict

        search(differs, length, self.seed)

    def require_agreement(self) -> None:
        if not self.shortest or not (failure := self.shortest.failure):
            return
        story = [f"  {number}. {line}" for number, line in enumerate(self.shortest.story, 1)]
        seen = [
            failure.seen,
            f"That was at the last of these steps, found with LEDGERLINE_FUZZ_SEED={self.seed}:",
            *(["  …"] if len(story) > _LONGEST_STORY else []),
            *story[-_LONGEST_STORY:],
        ]
        if not self._cut_off and not self._play(tuple(self.shortest.moves_made)).failure:
            seen.append("The same steps went right on another try: it happens only sometimes.")
        look = "the money rules; refusals rank validation, sanctions, risk, existence, key, funds"
        told = Failure(failure.expected, "\n".join(seen), failure.look or look)
        told.exchange, told.timed_out, told.margin = (
            failure.exchange,
            failure.timed_out,
            failure.margin,
        )
        raise told

    def _differs(self, moves: tuple[Move, ...]) -> bool:
        if moves not in self._verdicts:
            # Playing on past the length of the shortest difference could find no shorter one.
            start = moves[: len(self.shortest.moves_made)] if self.shortest else moves
            if start not in self._verdicts:
                self._verdicts[start] = self._try(start)
            self._verdicts[moves] = self._verdicts[start]
        return self._verdicts[moves]

    def _try(self, moves: tuple[Move, ...]) -> bool:
        play = self._play(moves)
        if not self.shortest:
            self.sequences += 1
            self.outcomes += play.outcomes
        if not play.failure:
            return False
        self._verdicts.setdefault(tuple(play.moves_made), True)
        self._cut_off = play.cut_off
        # An outage while shrinking must not hide the difference that was already found.
        if not self.shortest or (not play.cut_off and len(play.story) <= len(self.shortest.story)):
            self.shortest = play
        return True

    def _play(self, moves: tuple[Move, ...]) -> Play:
        play = Play(self.bank, self.tables)
        play.run(moves)
        return play


def compare(bank: Bank, stores: Connections, count: int, length: int, seed: int) -> Comparison:
    comparison = Comparison(bank, Tables.read(stores), seed)
    comparison.run(count, length)
    return comparison
