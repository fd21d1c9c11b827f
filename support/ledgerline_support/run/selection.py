"""Names the scenarios, and chooses those that a run judges."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import Any

from behave.parser import parse_file
from behave.tag_expression import make_tag_expression

from ledgerline_support.common.errors import CannotRun, unknown
from ledgerline_support.common.layout import SUITE
from ledgerline_support.targets.target import Announce

from .last_failures import last_failures
from .options import SIGNALS, Options
from .results import GOALS

# behave's model has no type annotations.
Scenario = Any


def scenarios_of(features: Iterable[Any]) -> list[Scenario]:
    by_name = sorted(features, key=lambda feature: feature.filename)
    return [scenario for feature in by_name for scenario in feature.walk_scenarios()]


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


def select(
    offered: list[Scenario], options: Options, behave_tags: str, announce: Announce = print
) -> list[Scenario]:
    """Of the scenarios that behave would run, those that the options leave in."""
    chosen = offered
    if options.tags:
        expression = _tag_expression(options.tags)
        chosen = [it for it in chosen if expression.check(it.effective_tags)]
    if options.scenario:
        ids = [id_of(it) for it in offered]
        for pattern in options.scenario:
            if not any(matches(pattern, it) for it in ids):
                raise unknown("scenario", pattern, ids)
        chosen = [it for it in chosen if any(matches(p, id_of(it)) for p in options.scenario)]
    failed = last_failures() & {id_of(it) for it in chosen} if options.failed else set()
    if failed:
        chosen = [it for it in chosen if id_of(it) in failed]
    elif options.failed:
        announce("None of these scenarios failed last time, so all of them are judged.")
    # The long forms run only when they are asked for by tag or by exact id, or in a full run.
    if not (failed or options.full or "slow" in _tags_in(f"{options.tags} {behave_tags}")):
        named = {pattern.lower() for pattern in options.scenario}
        chosen = [
            it for it in chosen if "slow" not in it.effective_tags or id_of(it).lower() in named
        ]
    if chosen and all(goal_of(it) == "G12" and not applies(it, options) for it in chosen):
        raise CannotRun("These scenarios judge telemetry. Name the signals, as in --signals all.")
    chosen = [it for it in chosen if applies(it, options)]
    if not chosen:
        _require_known_tags(behave_tags)
        raise CannotRun("No scenario is selected, so nothing was judged.")
    if options.full:
        everything = [it for it in all_scenarios() if applies(it, options)]
        if options.known_failures or len(chosen) < len(everything):
            raise CannotRun(
                "--full judges every scenario, so it takes no filter and no known failures."
            )
    return chosen


def applies(scenario: Scenario, options: Options) -> bool:
    """G10 is for a stack with no telemetry, and G12 for one with the signals that it needs."""
    if goal_of(scenario) == "G12":
        needed = {it for it in SIGNALS if f"needs.{it}" in scenario.effective_tags}
        return bool(options.signals) and needed <= options.signals
    return not (options.instrumented and goal_of(scenario) == "G10")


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
