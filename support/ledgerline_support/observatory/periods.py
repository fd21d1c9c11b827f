"""The two stretches of time that every view compares. Times are seconds since the epoch."""

from typing import NamedTuple

# How long `now` is unless the user chooses, once there is enough telemetry.
USUAL_LENGTH = 60


class Period(NamedTuple):
    since: float
    until: float

    @property
    def seconds(self) -> float:
        return self.until - self.since


class Periods(NamedTuple):
    before: Period
    now: Period

    @property
    def whole(self) -> Period:
        return Period(self.before.since, self.now.until)


def latest_two(stored: Period, length: float | None = None) -> Periods:
    """The end of what is stored, and the stretch just before that."""
    length = length or max(min(USUAL_LENGTH, stored.seconds / 2), 1)

    def ending_at(until: float) -> Period:
        # Rates are counts over a period's length, so it must not reach back before the data.
        return Period(min(max(until - length, stored.since), until - 1), until)

    return Periods(ending_at(stored.until - length), ending_at(stored.until))
