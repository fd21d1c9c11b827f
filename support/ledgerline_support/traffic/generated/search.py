"""Which calls get how many requests, and Hypothesis's search among them for one that fails."""

import random
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import hypothesis
from hypothesis import strategies as st
from hypothesis.errors import Flaky
from schemathesis import Case, GenerationMode

from ledgerline_contracts import operations
from ledgerline_contracts.operations import OPERATIONS, Operation
from ledgerline_support.common.generation import no_harvested_constants, quiet_settings

from .documents import described

# Hypothesis gets slower with each example that it has to remember.
_BATCH = 100
# One id in five is unknown. With the rest, requests reach real logic.
_KNOWN_IDS = st.sampled_from([True, True, True, True, False])


class Stop(BaseException):
    """Ends a search. Hypothesis would take an Exception for a finding, and shrink it."""


class _Found(Exception):
    pass


@dataclass(frozen=True)
class Batch:
    operation: Operation[Any]
    mode: GenerationMode
    count: int
    seed: int

    def search(self, fails: Callable[[Case[Any], bool], bool]) -> None:
        """Offers cases until one fails and then simpler ones, unless `fails` raises Stop.

        With each comes whether its id is to be one that the stack knows.
        """

        @hypothesis.seed(self.seed)
        @quiet_settings(self.count, hypothesis.Phase.generate, hypothesis.Phase.shrink)
        @hypothesis.given(described(self.operation).as_strategy(self.mode), _KNOWN_IDS)
        def offer(case: Case[Any], known_id: bool) -> None:
            try:
                failed = fails(case, known_id)
            except Exception as error:
                # A fault of our own is no finding.
                raise Stop from error
            if failed:
                raise _Found

        try:
            # A stack has state, so a request that failed once need not fail again.
            with no_harvested_constants(), suppress(_Found, Flaky):
                offer()
        except Stop as stop:
            if stop.__cause__:
                raise stop.__cause__ from None


def batches(count: int, seed: int) -> Iterator[Batch]:
    """At least `count` requests, with at least one for every call."""
    chance = random.Random(seed)
    kinds = [(it, mode) for it in OPERATIONS for mode in GenerationMode]
    total = sum(_share(*kind) for kind in kinds)
    for kind in kinds:
        wanted = -(-count * _share(*kind) // total)
        for start in range(0, wanted, _BATCH):
            yield Batch(*kind, min(wanted - start, _BATCH), chance.getrandbits(64))


def _share(operation: Operation[Any], mode: GenerationMode) -> int:
    """More requests go where there is more to get wrong."""
    if operation is operations.PUT_CHAOS:
        # Random flags would break the stack on purpose. G5 judges this call.
        return 0
    if operation.body:
        return 12 if operation is operations.PAY else 5
    if operation.paged:
        return 2
    # With no input, nothing can be invalid.
    return int("{id}" in operation.path or mode == GenerationMode.POSITIVE)
