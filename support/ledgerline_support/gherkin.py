"""Typed step decorators. A step gets the scenario's World in place of behave's context."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar

import behave

from .errors import Skipped

StepT = TypeVar("StepT", bound=Callable[..., None])
Decorator = Callable[[StepT], StepT]


def given(pattern: str) -> Decorator[StepT]:
    return _step(behave.given(pattern))


def when(pattern: str) -> Decorator[StepT]:
    return _step(behave.when(pattern))


def then(pattern: str) -> Decorator[StepT]:
    return _step(behave.then(pattern))


def step(pattern: str) -> Decorator[StepT]:
    return _step(behave.step(pattern))


def _step(register: Callable[[Any], Any]) -> Decorator[StepT]:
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
