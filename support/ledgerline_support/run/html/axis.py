"""Maps values to pixels."""

import math
from collections.abc import Iterable

_MOST_STEPS = 6


class Axis:
    """Covers zero and every value given, from the pixel `start` to the pixel `end`."""

    def __init__(self, values: Iterable[float], start: float, end: float) -> None:
        covered = [0.0, *values]
        self._low, self._high = min(covered), max(covered)
        if math.isclose(self._low, self._high, abs_tol=1e-9):
            self._high = self._low + 1
        self.start, self.end = start, end

    def pixel(self, value: float) -> int:
        share = (value - self._low) / (self._high - self._low)
        return round(self.start + share * (self.end - self.start))

    def ticks(self) -> list[tuple[int, str]]:
        """The pixels and labels of round values."""
        least = (self._high - self._low) / _MOST_STEPS
        power = 10.0 ** math.floor(math.log10(least))
        step = next(power * it for it in (1, 2, 5, 10) if power * it >= least)
        multiples = range(math.ceil(self._low / step), math.floor(self._high / step) + 1)
        return [(self.pixel(n * step), f"{n * step:,.10g}") for n in multiples]
