"""When each arrival of a load run is due."""

import math
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Schedule:
    """Evenly spaced arrivals, numbered from 0. Those before `first_measured` are the warm-up."""

    rate: float
    first_measured: int
    total: int

    @classmethod
    def even(cls, rate: float, seconds: float, warmup: float) -> "Schedule":
        if not (0 < rate < math.inf and 0 < seconds < math.inf and 0 <= warmup < math.inf):
            raise ValueError(
                "rate and seconds must be positive and warmup zero or more, all finite; "
                f"got rate={rate}, seconds={seconds}, warmup={warmup}"
            )
        first_measured = _arrivals(rate, warmup)
        return cls(rate, first_measured, first_measured + _arrivals(rate, seconds))

    def due_after(self, elapsed: float) -> int:
        """How many arrivals have come due, `elapsed` seconds after the first."""
        return min(int(elapsed * self.rate) + 1, self.total)


def _arrivals(rate: float, seconds: float) -> int:
    # Rounded first, or 100 a second for 1.1 s would be 111.
    return math.ceil(round(rate * seconds, 9))
