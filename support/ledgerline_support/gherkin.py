"""Typed step decorators. A step gets the scenario's World in place of behave's context."""

import functools
import re
from collections.abc import Callable
from typing import Any, TypeVar

import behave

from ledgerline_contracts import SERVICES

from .errors import Skipped

StepT = TypeVar("StepT", bound=Callable[..., None])


def vocabulary(name: str, pattern: str, convert: Callable[[str], object] = str) -> None:
    """Lets steps say `{field:name}` for text that matches `pattern`."""

    def parse(text: str) -> object:
        return convert(text)

    parse.pattern = pattern  # type: ignore[attr-defined]
    behave.register_type(**{name: parse})


def listed(words: str) -> list[str]:
    """`a, b and c` as a list."""
    return re.split(", | and ", words)


_PART = f"(?:{'|'.join(SERVICES)}|Postgres|Redis)"
vocabulary("Part", _PART, str.lower)
vocabulary("Parts", f"{_PART} and {_PART}", lambda text: listed(text.lower()))
vocabulary("Fault", "stopped|killed|frozen")


def given(pattern: str) -> Callable[[StepT], StepT]:
    return _step(behave.given(pattern))


def when(pattern: str) -> Callable[[StepT], StepT]:
    return _step(behave.when(pattern))


def then(pattern: str) -> Callable[[StepT], StepT]:
    return _step(behave.then(pattern))


def _step(register: Callable[[Any], Any]) -> Callable[[StepT], StepT]:
    def decorate(function: StepT) -> StepT:
        @functools.wraps(function)
        def run(context: Any, **words: object) -> None:
            trial = context.trial
            trial.world.table = [row.as_dict() for row in context.table or []]
            try:
                trial.take_step(lambda: function(trial.world, **words))
            except Skipped:
                context.scenario.skip()

        register(run)
        return function

    return decorate
