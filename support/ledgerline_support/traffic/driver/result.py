"""The tally of one load run."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import accumulate

LATE_AFTER = 0.010

# Latencies are counted in steps of 0.1%, so a run of any length takes the same memory.
_STEPS = 1000


@dataclass(slots=True)
class LoadResult:
    """Warm-up is left out.

    A late call was sent more than `LATE_AFTER` seconds after its plan; a dropped one, never.
    Latencies are seconds from the planned send, one for each sent call, failed or not.
    """

    late: int = 0
    dropped: int = 0
    worst_lateness: float = 0.0
    # Not Counters, which take twice as long to add to.
    statuses: dict[int, int] = field(default_factory=lambda: defaultdict(int))
    _latencies: dict[int, int] = field(default_factory=lambda: defaultdict(int), repr=False)

    @property
    def sent(self) -> int:
        return sum(self.statuses.values())

    @property
    def planned(self) -> int:
        return self.sent + self.dropped

    def count(self, status: int, lateness: float, latency: float) -> None:
        self.statuses[status] += 1
        self._latencies[math.floor(math.log(latency + 1e-9) * _STEPS)] += 1
        if lateness > LATE_AFTER:
            self.late += 1
        if lateness > self.worst_lateness:
            self.worst_lateness = lateness

    def percentile(self, rank: float) -> float:
        """The nearest-rank percentile, to within 0.05%."""
        wanted = math.ceil(self.sent * rank / 100)
        steps = sorted(self._latencies)
        for step, so_far in zip(
            steps, accumulate(map(self._latencies.__getitem__, steps)), strict=True
        ):
            if so_far >= wanted:
                return math.exp((step + 0.5) / _STEPS)
        raise ValueError("an empty sample has no percentile")
