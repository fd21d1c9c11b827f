"""Rate, errors and latency: what every list of work shows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from ledgerline_support.common.stats import median
from ledgerline_support.observatory.figures import RATE, SHARE, TAIL, TYPICAL, Change, Compared

_MANY_KINDS = 8
# For a query on spans that groups by period.
VITALS = """count(*) / seconds(period) AS rate, avg(failed::INTEGER) AS errors,
    quantile_disc(duration_ms, [0.5, 0.95, 0.99]) AS percentiles"""


@dataclass(frozen=True)
class Vitals:
    rate: Change
    errors: Change
    p50: Change
    p95: Change
    p99: Change

    @classmethod
    def of(cls, work: Compared) -> Self:
        before, now = (it.get("percentiles", [None] * 3) for it in (work.before, work.now))
        latencies = map(Change, before, now, (TYPICAL, TAIL, TAIL))
        return cls(work.count("rate", RATE), work.change("errors", SHARE), *latencies)

    @property
    def lead(self) -> tuple[str, Change] | None:
        """The name and the figure of whatever stands out most."""
        named = {"rate": self.rate, "errors": self.errors, "median": self.p50, "p95": self.p95}
        risen = [it for it in named.items() if it[1].stands_out]
        return max(risen, key=lambda it: it[1].ratio, default=None)

    @property
    def prominence(self) -> float:
        return self.lead[1].ratio if self.lead else 0

    def beyond(self, drift: float) -> Self:
        return replace(self, p50=self.p50.beyond(drift), p95=self.p95.beyond(drift))


def common_drift(all_work: Sequence[Vitals]) -> float:
    """How much slower most kinds of work have become, as they do when the machine gets busy."""
    ratios = [it.p50.ratio for it in all_work if it.p50.before and it.p50.now]
    return max(median(ratios), 1) if len(ratios) >= _MANY_KINDS else 1
