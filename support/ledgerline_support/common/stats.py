"""Statistics on raw samples."""

import math
from collections.abc import Iterable


def percentile(samples: Iterable[float], rank: float) -> float:
    """The nearest-rank percentile: always one of the samples, never a blend of two."""
    ordered = sorted(samples)
    if not ordered:
        raise ValueError("an empty sample has no percentile")
    return ordered[max(math.ceil(len(ordered) * rank / 100), 1) - 1]


def median(samples: Iterable[float]) -> float:
    return percentile(samples, 50)
