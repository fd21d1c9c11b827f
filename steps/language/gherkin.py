"""Typed step decorators.

A step gets the scenario's World in place of behave's context. What it returns is handed on: a
later step takes it by a parameter that its pattern does not fill, annotated with its type. That
gives the latest such value, and `tuple[Type, ...]` gives them all. A plain tuple that a step
returns hands on each of its values.

The first paragraph of a step's docstring is its line in docs/steps.md.
"""

import functools
import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass
from types import UnionType
from typing import Any, TypeVar, get_args, get_origin

import behave

from ledgerline_contracts import SERVICES
from ledgerline_support.common.errors import CannotRun, Skipped

from .world import World

StepT = TypeVar("StepT", bound=Callable[..., object])


@dataclass(frozen=True)
class Definition:
    keyword: str
    pattern: str
    function: Callable[..., object]


# All that the step modules have defined so far, for docs/steps.md.
DEFINITIONS: list[Definition] = []
WORDS: dict[str, str] = {}


def vocabulary(
    name: str, pattern: str, convert: Callable[[str], object] = str, *, says: str = ""
) -> None:
    """Lets steps say `{field:name}` for text that matches `pattern`, which `says` puts in words."""
    WORDS[name] = says

    def parse(text: str) -> object:
        return convert(text)

    parse.pattern = pattern  # type: ignore[attr-defined]
    behave.register_type(**{name: parse})


def listed(words: str) -> list[str]:
    """`a, b and c` as a list."""
    return re.split(", | and ", words)


_PART = f"(?:{'|'.join(SERVICES)}|Postgres|Redis)"
vocabulary("Part", _PART, str.lower, says="a service, `Postgres` or `Redis`")
vocabulary(
    "Parts",
    f"{_PART} and {_PART}",
    lambda text: listed(text.lower()),
    says="two parts, joined by `and`",
)
vocabulary("Fault", "stopped|killed|frozen", says="`stopped`, `killed` or `frozen`")


def given(pattern: str) -> Callable[[StepT], StepT]:
    return _step("given", pattern)


def when(pattern: str) -> Callable[[StepT], StepT]:
    return _step("when", pattern)


def then(pattern: str) -> Callable[[StepT], StepT]:
    return _step("then", pattern)


def _step(keyword: str, pattern: str) -> Callable[[StepT], StepT]:
    def decorate(function: StepT) -> StepT:
        @functools.wraps(function)
        def run(context: Any, **words: object) -> None:
            def act() -> None:
                if "world" not in context:
                    context.world, context.handed = World(context.trial.scene), []
                context.world.table = [row.as_dict() for row in context.table or []]
                taken = _taken(function, words, context.handed)
                result = function(context.world, **words, **taken)
                context.handed += result if type(result) is tuple else [result]

            try:
                context.trial.take_step(act)
            except Skipped:
                context.scenario.skip()

        getattr(behave, keyword)(pattern)(run)
        DEFINITIONS.append(Definition(keyword, pattern, function))
        return function

    return decorate


def _taken(function: StepT, words: dict[str, object], handed: list[object]) -> dict[str, object]:
    taken: dict[str, object] = {}
    for parameter in list(inspect.signature(function).parameters.values())[1:]:
        unfilled = parameter.name not in words and parameter.default is parameter.empty
        if unfilled and parameter.kind != parameter.VAR_KEYWORD:
            takes_all = get_origin(parameter.annotation) is tuple
            wanted = get_args(parameter.annotation)[0] if takes_all else parameter.annotation
            kind: Any = wanted if isinstance(wanted, UnionType) else get_origin(wanted) or wanted
            if not (found := tuple(it for it in handed if isinstance(it, kind))):
                name = " or ".join(it.__name__ for it in get_args(kind) or [kind])
                raise CannotRun(f"This step must follow one that gives {name}.")
            taken[parameter.name] = found if takes_all else found[-1]
    return taken
