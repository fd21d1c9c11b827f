"""Whether histograms show how long requests take."""

import math
import time
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from ledgerline_contracts import SERVICES, Service
from ledgerline_support.common.errors import Failure, require
from ledgerline_support.common.figures import Figure
from ledgerline_support.common.text import ms
from ledgerline_support.common.waiting import eventually
from ledgerline_support.evidence.telemetry.conventions import seconds_per_unit
from ledgerline_support.evidence.telemetry.recording import ARRIVAL, Recording, Series, rises
from ledgerline_support.evidence.telemetry.records import Point
from ledgerline_support.goals.timed_calls import seconds_of
from ledgerline_support.oracle.bank import Bank

from .counts import is_about_serving
from .strain import OBEYS_FLAGS, strained
from .visits import counted

_DECLARE = (
    "Record each request's duration in a histogram, and declare its unit: by OTLP in the "
    "instrument's unit, such as `s`, and at /metrics by a name that ends in _seconds"
)


def _histograms(points: Iterable[Point]) -> list[Point]:
    return [it for it in points if it.kind == "histogram" and it.count and is_about_serving(it)]


def without_histogram(recording: Recording) -> Figure:
    def faults() -> list[str]:
        found = []
        for service, series in recording.metrics().items():
            histograms = _histograms(series.values())
            if not series:
                found.append(recording.advice_on_silence(service, "metrics"))
            elif not histograms:
                found.append(f"{service} has no histogram; a summary or a mean cannot be added up")
            elif not any(map(seconds_per_unit, histograms)):
                found.append(f"{service} declares no unit of time for {histograms[0].name}")
        return found

    return counted(recording.once_none(faults), _DECLARE, waited=True)


@dataclass(frozen=True)
class Delayed:
    """Payments that risk has held up."""

    recording: Recording
    before: dict[Service, Series]
    count: int
    delay: float
    # From the first reading until the last answer. No request of that time took longer.
    longest: float

    def require_shown(self, service: Service) -> str:
        """Returns the evidence."""
        shown = ""

        def check() -> None:
            nonlocal shown
            after = self.recording.metrics([service])[service]
            shown = self._showing(service, _histograms(rises(self.before[service], after)))

        eventually(check, ARRIVAL)
        return shown

    def _showing(self, service: Service, risen: list[Point]) -> str:
        metrics: dict[str, list[Point]] = defaultdict(list)
        for point in risen:
            metrics[point.name].append(point)
        faults = []
        for name, points in metrics.items():
            if not (scale := seconds_per_unit(points[0])):
                faults.append(f"{name} declares no unit of time")
                continue
            each = sum(point.value for point in points) * scale / self.count
            slowest = max(points, key=lambda point: point.value)
            bounds = [bound * scale for bound, _ in slowest.buckets if bound < math.inf]
            # A wrong unit is wrong a thousand times over, so the upper limit can be generous.
            if not 0.9 * self.delay <= each <= 10 * self.longest:
                faults.append(f"{name} says that each took {each:.6g} s, by the unit it declares")
            elif max(bounds, default=0) < self.delay:
                faults.append(f"the buckets of {name} end at {max(bounds, default=0):g} s")
            elif not any(self.delay / 10 <= bound <= each * 1.1 for bound in bounds):
                start = ", ".join(f"{bound:g}" for bound in bounds[:4])
                faults.append(
                    f"the buckets of {name} ({start} s and so on) hold it with calls that are ten "
                    "times as fast. The SDK's default bounds suit milliseconds, not seconds"
                )
            else:
                return f"{service}: {name} rose by {ms(each)} a payment"
        raise Failure(
            f"a histogram of {service} shows {self.count} requests of {ms(self.delay)} or more",
            "".join(f"\n  {it}" for it in faults[:7]) or "no histogram rose",
            f"{_DECLARE}. Give it bounds from a few milliseconds to several seconds"
            if self.before[service] or risen
            else self.recording.advice_on_silence(service, "metrics"),
        )


def delayed_payments(recording: Recording, bank: Bank, count: int, delay_ms: int) -> Delayed:
    with strained(recording.stack, f"slow_dependency:delay_ms={delay_ms}"):
        started = time.monotonic()
        before = recording.settled_metrics(SERVICES)
        taken = seconds_of([bank.send(it) for it in bank.purchases(bank.account, count)])
        longest = time.monotonic() - started
    delay = delay_ms / 1000
    require(min(taken) > 0.9 * delay, "risk is slow when told to be", ms(min(taken)), OBEYS_FLAGS)
    return Delayed(recording, before, count, delay, longest)
