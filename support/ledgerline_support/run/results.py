"""What a run found. `Report` is report.json."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from ledgerline_support.common.plots import Bars, Timeline

Verdict = Literal["pass", "fail", "inconclusive", "skipped"]
Conformance = Literal["full", "partial", "failed"]

GOALS = {
    "G1": "End-to-end transaction",
    "G2": "Really seven services",
    "G3": "Async work, two consumer groups",
    "G4": "Seed data integrity",
    "G5": "Chaos control",
    "G6": "Per-pathology differential",
    "G7": "Clean baseline is healthy",
    "G8": "Nightmare degrades, doesn't collapse",
    "G9": "Failure containment",
    "G10": "No observability yet",
    "G11": "Frontend served",
    "G12": "Telemetry",
}


@dataclass
class Diagnosis:
    """Why a scenario did not pass."""

    message: str
    step: str = ""
    # Whether it stopped in a Given, before it reached its subject.
    in_setup: bool = False
    exchanges: list[str] = field(default_factory=list)
    flags: str = ""
    logs: dict[str, list[str]] = field(default_factory=dict)
    repeat: str = ""
    # The text of each rule that the scenario checks, by its id.
    rules: dict[str, str] = field(default_factory=dict)

    def __str__(self) -> str:
        lines = [self.step, self.message]
        lines += [f"Rule {rule}: {text}" for rule, text in self.rules.items()]
        lines += self.exchanges
        lines.append(self.flags and f"Last chaos configuration sent: {self.flags}")
        for name, tail in self.logs.items():
            lines += [f"Log of {name}:", *(f"  {line}" for line in tail)]
        lines.append(self.repeat and f"Repeat: {self.repeat}")
        return "\n".join(filter(None, lines))


@dataclass
class ScenarioResult:
    id: str
    name: str
    goal: str
    tags: list[str]
    verdict: Verdict
    seconds: float = 0.0
    evidence: list[str] = field(default_factory=list)
    plots: list[Bars | Timeline] = field(default_factory=list)
    diagnosis: Diagnosis | None = None
    # A failure that the known-failures file expects.
    known: bool = False

    @property
    def needs_attention(self) -> bool:
        return self.verdict in ("fail", "inconclusive") and not self.known


@dataclass
class GoalResult:
    goal: str
    title: str
    verdict: Verdict | Literal["known failure", "partly skipped", "retired", "not run"]
    counts: Counter[Verdict]
    seconds: float


@dataclass(kw_only=True)
class Report:
    format: int = 1
    target: str
    reference_services: list[str]
    suite_digest: str
    conformance: Conformance = "partial"
    instrumented: bool = False
    signals: list[str] = field(default_factory=list)
    seconds: float = 0.0
    scenarios: list[ScenarioResult] = field(default_factory=list)

    @property
    def failed(self) -> bool:
        return any(it.verdict == "fail" and not it.known for it in self.scenarios)

    def counts(self) -> Counter[Verdict]:
        return Counter(scenario.verdict for scenario in self.scenarios)

    def goals(self) -> list[GoalResult]:
        return [self._goal(goal) for goal in GOALS]

    def _goal(self, goal: str) -> GoalResult:
        scenarios = [it for it in self.scenarios if it.goal == goal]
        counts = Counter(it.verdict for it in scenarios)
        seconds = sum(it.seconds for it in scenarios)
        result = GoalResult(goal, GOALS[goal], "pass", counts, seconds)
        if not scenarios:
            result.verdict = "retired" if goal == "G10" and self.instrumented else "not run"
        elif counts["fail"] > sum(it.known for it in scenarios):
            result.verdict = "fail"
        elif counts["inconclusive"]:
            result.verdict = "inconclusive"
        elif counts["fail"]:
            result.verdict = "known failure"
        elif counts["skipped"]:
            result.verdict = "partly skipped" if counts["pass"] else "skipped"
        return result
