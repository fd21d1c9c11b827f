"""Rate, errors and latency: what every list of work shows."""

from dataclasses import dataclass
from typing import Self

from ledgerline_support.observatory.figures import RATE, SHARE, TAIL, TYPICAL, Change, Compared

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
    def stands_out(self) -> bool:
        return any(it.stands_out for it in (self.rate, self.errors, self.p50, self.p95))
