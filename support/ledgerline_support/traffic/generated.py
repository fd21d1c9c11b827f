"""Requests that schemathesis derives from the contract's OpenAPI document."""

import random
from collections.abc import Iterator
from typing import Any

import hypothesis
import schemathesis
from schemathesis import Case, GenerationMode

from ledgerline_contracts import openapi, operations
from ledgerline_contracts.operations import Operation, operations_of
from ledgerline_support.common.generation import no_harvested_constants, quiet_settings

_BATCH = 100


def _share(operation: Operation[Any], mode: GenerationMode) -> int:
    """More requests go where there is more to get wrong."""
    if operation is operations.PUT_CHAOS:
        # Random flags would break the stack on purpose. G5 judges this call.
        return 0
    if operation.body:
        return 16 if operation is operations.PAY else 5
    if operation.paged or "{id}" in operation.path:
        return 3 if operation.paged else 1
    # With no input, nothing can be invalid.
    return int(mode == GenerationMode.POSITIVE)


def generate(count: int, chance: random.Random) -> Iterator[tuple[Operation[Any], Case[Any]]]:
    """At least `count` cases."""
    schema = schemathesis.openapi.from_dict(openapi("gateway"))
    kinds = [(it, mode) for it in operations_of("gateway") for mode in GenerationMode]
    total = sum(_share(*kind) for kind in kinds)
    for operation, mode in kinds:
        wanted = -(-count * _share(operation, mode) // total)
        while wanted > 0:
            strategy = schema[operation.path][operation.method].as_strategy(generation_mode=mode)
            cases = _draw(strategy, min(wanted, _BATCH), chance.getrandbits(64))
            wanted -= len(cases)
            yield from ((operation, case) for case in cases)


def _draw(strategy: Any, count: int, seed: int) -> list[Case[Any]]:
    cases: list[Case[Any]] = []

    @hypothesis.seed(seed)
    @quiet_settings(count, hypothesis.Phase.generate)
    @hypothesis.given(strategy)
    def collect(case: Case[Any]) -> None:
        cases.append(case)

    with no_harvested_constants():
        collect()
    return cases
