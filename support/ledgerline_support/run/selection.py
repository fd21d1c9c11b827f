"""Names the scenarios, and chooses those that a run judges."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import Any

from behave.parser import parse_file
from behave.tag_expression import make_tag_expression

from ledgerline_support.common.errors import CannotRun, unknown
from ledgerline_support.common.layout import SUITE

from .options import SIGNALS, Options
from .results import GOALS

# behave's model has no type annotations.
Scenario = Any


def scenarios_of(features: Iterable[Any]) -> list[Scenario]:
    return [scenario for feature in features for scenario in feature.walk_scenarios()]


def all_scenarios() -> list[Scenario]:
    files = sorted((SUITE / "features").rglob("*.feature"))
    return scenarios_of(parse_file(str(file)) for file in files)


def name_of(scenario: Scenario) -> str:
    """Without the row number that behave adds to an outline's example."""
    name: str = scenario.name.partition(" -- @")[0]
    return name


def goal_of(scenario: Scenario) -> str:
    return next(goal for goal in GOALS if goal in scenario.effective_tags)


def id_of(scenario: Scenario) -> str:
    words = re.findall("[a-z0-9]+", name_of(scenario).lower().replace("'", ""))
    return f"{goal_of(scenario)}/{'-'.join(words)}"


def matches(pattern: str, scenario_id: str) -> bool:
    return fnmatchcase(scenario_id.lower(), pattern.lower())


def select(offered: list[Scenario], settings: Options, behave_tags: str) -> list[Scenario]:
    """Of the scenarios that behave would run, those that the settings leave in."""
    chosen = offered
    if settings.tags:
        expression = _tag_expression(settings.tags)
        chosen = [it for it in chosen if expression.check(it.effective_tags)]
    if settings.scenario:
        ids = [id_of(it) for it in offered]
        for pattern in settings.scenario:
            if not any(matches(pattern, it) for it in ids):
                raise unknown("scenario", pattern, ids)
        chosen = [it for it in chosen if any(matches(p, id_of(it)) for p in settings.scenario)]
    # The long forms run only when they are asked for by tag or by exact id, or in a full run.
    if not (settings.full or "slow" in _tags_in(f"{settings.tags} {behave_tags}")):
        named = {pattern.lower() for pattern in settings.scenario}
        chosen = [
            it for it in chosen if "slow" not in it.effective_tags or id_of(it).lower() in named
        ]
    if chosen and all(goal_of(it) == "G12" and not applies(it, settings) for it in chosen):
        raise CannotRun("These scenarios judge telemetry. Name the signals, as in --signals all.")
    chosen = [it for it in chosen if applies(it, settings)]
    if not chosen:
        _require_known_tags(behave_tags)
        raise CannotRun("No scenario is selected, so nothing was judged.")
    return chosen


def applies(scenario: Scenario, settings: Options) -> bool:
    """G10 is for a stack with no telemetry, and G12 for one with the signals that it needs."""
    if goal_of(scenario) == "G12":
        needed = {it for it in SIGNALS if f"needs.{it}" in scenario.effective_tags}
        return bool(settings.signals) and needed <= settings.signals
    return not (settings.instrumented and goal_of(scenario) == "G10")


def _tags_in(expression: str) -> set[str]:
    return set(re.findall(r"\w[\w.*?-]*|[*?][\w.*?-]*", expression)) - {"and", "or", "not"}


def _require_known_tags(expression: str) -> None:
    known = {tag for scenario in all_scenarios() for tag in scenario.effective_tags}
    for tag in sorted(_tags_in(expression)):
        if not any(fnmatchcase(it, tag) for it in known):
            raise unknown("tag", f"@{tag}", (f"@{it}" for it in sorted(known)))


def _tag_expression(text: str) -> Any:
    try:
        expression = make_tag_expression(text)
    # The two syntaxes that behave accepts raise unrelated errors.
    except Exception:
        example = "'@G1 and not @fuzz'"
        raise CannotRun(f"{text!r} is not a tag expression, such as {example}.") from None
    _require_known_tags(text)
    return expression
