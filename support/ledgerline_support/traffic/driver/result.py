"""The tally of one load run."""

from array import array
from collections import Counter
from dataclasses import dataclass, field

from ledgerline_support.common import stats

LATE_AFTER = 0.010


@dataclass(slots=True)
class LoadResult:
    """Warm-up is left out, and `planned` is always `sent + dropped`.

    A late call was sent more than `LATE_AFTER` seconds after its plan; a dropped one, never.
    Latencies are seconds from the planned send, one for each sent call, failed or not.
    """

    planned: int = 0
    sent: int = 0
    late: int = 0
    dropped: int = 0
    worst_lateness: float = 0.0
    statuses: Counter[int] = field(default_factory=Counter)
    latencies: "array[float]" = field(default_factory=lambda: array("d"), repr=False)

    def percentile(self, rank: float) -> float:
        return stats.percentile(self.latencies, rank)
