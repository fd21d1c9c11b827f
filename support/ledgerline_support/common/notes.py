"""What a scenario measured, for the reports."""

from dataclasses import dataclass, field

from .plots import Bars, Timeline


@dataclass
class Notes:
    evidence: list[str] = field(default_factory=list)
    plots: list[Bars | Timeline] = field(default_factory=list)
