"""Figures that a scenario hands to the report."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Bars:
    """One measure, under labels such as off, on and off again."""

    title: str
    unit: str
    values: dict[str, float]


@dataclass(frozen=True)
class Window:
    label: str
    start: float
    end: float


@dataclass(frozen=True)
class Timeline:
    """Latency over time. Times are seconds from the first request."""

    title: str
    # When a request was due, its latency in milliseconds, and whether it succeeded.
    points: list[tuple[float, float, bool]]
    windows: list[Window]
