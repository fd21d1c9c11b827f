"""Sets a round up: traffic on a clean stack, a baseline, and then the drawn faults."""

import time
from contextlib import ExitStack

from ledgerline_contracts import ChaosConfig, deadlines
from ledgerline_contracts.services import CONSUMERS
from ledgerline_support.client.chaos import ChaosControl
from ledgerline_support.common.errors import CannotRun, Failure, Inconclusive
from ledgerline_support.common.waiting import wait_until
from ledgerline_support.evidence.backlog import backlog
from ledgerline_support.observatory.observatory import EXPORT_SECONDS, Observatory
from ledgerline_support.observatory.periods import USUAL_LENGTH, Period, Periods
from ledgerline_support.stack.stack import Stack

from . import symptoms
from .customers import CYCLE, Customers
from .draw import Draw, configuration
from .faults import NOTHING
from .game import Game
from .observation import Observation
from .secrecy import flags_kept_secret

_WARM_UP = 1.0
_TRIES = 3
# By then, the telemetry of a request that has ended is stored.
_LAG = EXPORT_SECONDS + 0.5
_BUSY = "Close other programs and try again, or play on a busy machine with --force."


class Stage:
    """Raises Inconclusive for a void round. None of its errors tells what was drawn."""

    def __init__(
        self, stack: Stack, observatory: Observatory, cleanup: ExitStack, force: bool = False
    ) -> None:
        self._stack = stack
        self._observatory = observatory
        self._force = force
        cleanup.enter_context(flags_kept_secret(stack.addresses.urls["gateway"]))
        self._set(configuration())
        try:
            self._customers = cleanup.enter_context(Customers(stack))
        except Failure as failure:
            raise CannotRun(f"The stack cannot open and fund accounts.\n{failure}") from None

    def take_baseline(self, cycles: int = 2) -> Period:
        time.sleep(_WARM_UP)
        for _ in range(_TRIES):
            seen = Observation(self._stack, self._customers, cycles)
            if not (problem := self._disturbance(seen)):
                self._observatory.store.keep_forever(seen.period.until + _LAG)
                return seen.period
        raise Inconclusive(f"The baseline was not quiet: {problem}")

    def begin(self, draw: Draw, baseline: Period) -> Game:
        time.sleep(max(baseline.until + draw.onset - time.time(), 0))
        onset = time.time()
        self._set(configuration(*draw.faults))
        clean = draw.faults[0].cause.name == NOTHING
        for _ in range(_TRIES):
            seen = Observation(self._stack, self._customers, 1)
            disturbed = clean and self._disturbance(seen)
            if not disturbed and all(symptoms.appeared(it, seen) for it in draw.faults):
                break
        else:
            raise Inconclusive(
                "The stack did not behave as this round needs. If the services are your own, "
                "`ledgerline check --tags @pathology` says which flags they get wrong."
            )
        time.sleep(max(seen.period.until + _LAG - time.time(), 0))
        self._observatory.chosen_periods = lambda: Periods(baseline, _latest(seen.period.since))
        self._observatory.store.flush()
        return Game(draw, self._observatory, onset)

    def clear(self) -> None:
        """Makes the stack clean again, so that another round can begin."""
        self._set(configuration())
        stores = self._stack.stores
        wait_until(
            lambda: all(backlog(stores, it).total < 5 for it in CONSUMERS), deadlines.RECOVERY
        )

    def _disturbance(self, seen: Observation) -> str:
        if failures := seen.failures():
            return f"{failures}. `ledgerline check --tags @baseline` may say why."
        return f"{noise}. {_BUSY}" if not self._force and (noise := seen.noise()) else ""

    def _set(self, config: ChaosConfig) -> None:
        for _ in range(_TRIES):
            try:
                ChaosControl(self._stack.api()).set(config)
                return
            except Failure:
                # Its words could quote the flags.
                continue
        raise CannotRun(
            "The services do not take up a new chaos configuration. "
            "`ledgerline check --tags @G5` says why."
        )


def _latest(since: float) -> Period:
    """Whole cycles, so that it holds each kind of request in the same share as the baseline."""
    until = time.time() - _LAG
    cycles = max(min(until - since, USUAL_LENGTH) // CYCLE, 1)
    return Period(until - cycles * CYCLE, until)
