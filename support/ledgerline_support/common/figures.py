"""What a step measured, by name, for a later step to hold against the bounds in its text."""

import math
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Self

from .errors import CannotRun, Failure, require
from .text import shorten

_NUMBER = r"-?[0-9]+(?:\.[0-9]+)?"
BOUNDS_PATTERN = (
    rf"(?:(?:at least|at most|under|above|from {_NUMBER} to) )?{_NUMBER}(?: (?:ms|s|%))?"
)


@dataclass(frozen=True)
class Bounds:
    """Such as `12`, `at least 25 %`, `under 400 ms` or `from 100 to 200`."""

    words: str

    def hold(self, value: float) -> bool:
        numbers = [float(it) for it in re.findall(_NUMBER, self.words)]
        first, last = numbers[0], numbers[-1]
        by_opening = {
            "at least": value >= first,
            "at most": value <= first,
            "under": value < first,
            "above": value > first,
            "from": first <= value <= last,
        }
        opening = next((it for it in by_opening if self.words.startswith(it)), None)
        return by_opening[opening] if opening else math.isclose(value, first, rel_tol=1e-15)


@dataclass(frozen=True)
class Figure:
    # In the unit that the feature gives.
    value: float
    # What was seen besides the number, and where to look if it is wrong.
    detail: str = ""
    look: str = ""
    # For a time: the stall of the host, in seconds, that could have put it out of bounds.
    margin: float | None = None

    @classmethod
    def counting(cls, offenders: Collection[object], look: str = "") -> Self:
        first = next(iter(offenders), None)
        return cls(len(offenders), f"such as {shorten(str(first), 400)}" if offenders else "", look)

    @classmethod
    def of_breaches(cls, check: Callable[[], object]) -> Self:
        """For a check that stops at the first breach that it finds: 0, or 1 with that breach."""
        try:
            check()
        except Failure as failure:
            detail = f"or more. Expected: {failure.expected}. Seen: {failure.seen}"
            return cls(1, detail, failure.look, failure.margin)
        return cls(0)


class Figures(dict[str, Figure | Callable[[], Figure]]):
    """A figure that is a function is measured only if a step asks for it."""

    def require(self, name: str, bounds: Bounds) -> str:
        """Returns a line of evidence."""
        if name not in self:
            raise CannotRun(f"No figure is called {name!r}. There are: {'; '.join(self)}.")
        found = self[name]
        figure = found() if callable(found) else found
        seen = f"{figure.value:,.10g}"
        require(
            bounds.hold(figure.value),
            f"the {name} is {bounds.words}",
            f"{seen} {figure.detail}".strip(),
            figure.look,
            margin=figure.margin,
        )
        return f"{name}: {seen}"
