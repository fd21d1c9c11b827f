"""The order in which the report tells its scenarios: what needs attention comes first."""

from collections import Counter
from dataclasses import dataclass

from ledgerline_support.run.results import GOALS, Report, ScenarioResult

_SECTIONS = {
    "fail": "Failed",
    "inconclusive": "Inconclusive",
    "known failure": "Known failures",
    "skipped": "Skipped",
    "pass": "Passed",
}


@dataclass(frozen=True)
class Group:
    """One goal's scenarios within a section."""

    anchor: str
    goal: str
    title: str
    plain: list[ScenarioResult]
    spoilers: list[ScenarioResult]


@dataclass(frozen=True)
class Section:
    title: str
    groups: list[Group]


def standing(result: ScenarioResult) -> str:
    return "known failure" if result.known else result.verdict


def tally(report: Report) -> str:
    counts = Counter(map(standing, report.scenarios))
    words = {"fail": "failed", "pass": "passed", "known failure": "known to fail"}
    parts = [f"{counts[it]} {words.get(it, it)}" for it in _SECTIONS if counts[it]]
    return ", ".join(parts) or "none judged"


def sections(report: Report) -> list[Section]:
    return [
        Section(title, _groups(kind, results))
        for kind, title in _SECTIONS.items()
        if (results := [it for it in report.scenarios if standing(it) == kind])
    ]


def first_anchors(sections: list[Section]) -> dict[str, str]:
    """For each goal, where its worst news is."""
    return {it.goal: it.anchor for section in reversed(sections) for it in section.groups}


def _groups(kind: str, results: list[ScenarioResult]) -> list[Group]:
    return [
        Group(
            anchor=f"{kind.replace(' ', '-')}-{goal or 'other'}",
            goal=goal,
            title=GOALS.get(goal, "Outside the goals"),
            plain=[it for it in members if "@spoiler" not in it.tags],
            spoilers=[it for it in members if "@spoiler" in it.tags],
        )
        for goal in dict.fromkeys([*GOALS, *(it.goal for it in results)])
        if (members := [it for it in results if it.goal == goal])
    ]
