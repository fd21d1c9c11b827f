"""One copy of the stack, on which scenarios are judged one after another."""

import gc
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass

import psutil

from ledgerline_contracts import SERVICES
from ledgerline_support.common.errors import CannotRun, Failure
from ledgerline_support.stack.parts import STORES
from ledgerline_support.stack.stack import Stack
from ledgerline_support.targets.target import Announce, Target

from .known_failures import KnownFailures
from .options import Options
from .results import ScenarioResult
from .scene import Fuzzing, Scene
from .selection import Scenario, id_of
from .soundness import PAYMENTS, Baseline, death_of, troubles
from .testbed import open_testbed
from .trial import Trial

# With more of the CPU in use than this, the other lanes may have held a scenario up.
_CROWDED_PERCENT = 75


@dataclass
class Outcome:
    result: ScenarioResult
    counts_lowered: bool = False
    # Whether the other lanes may have caused the miss.
    disturbed: bool = False
    # Whether the lane has no stack that works.
    stranded: bool = False


class Lane:
    def __init__(
        self, target: Target, options: Options, cleanup: ExitStack, announce: Announce
    ) -> None:
        self._target = target
        self._options = options
        self._stack_cleanup = cleanup.enter_context(ExitStack())
        # A known failure costs only itself, even where its rule is checked after every scenario.
        self._excused = KnownFailures(options.known_failures).rules()
        self._spoilt = self._suspect = False
        # What does not work even on a fresh stack, so that another would be no better.
        self._chronic: set[str] = set()
        self._no_stack: Failure | None = None
        self._no_payments: Failure | None = None
        self._was_alone = False
        self._open(announce)
        # A collection over all that is imported would stall the suite, and the host be blamed.
        gc.freeze()

    @property
    def stack(self) -> Stack:
        return self._testbed.stack

    def begin(self, scenario: Scenario, alone: bool) -> Trial:
        if alone and not self._was_alone and (self._no_stack or self._no_payments):
            # The other copies may have been the cause, and they are gone now.
            self._no_stack, self._no_payments, self._spoilt = None, None, True
        self._was_alone = alone
        self.make_sound()
        scene = Scene(self._testbed, Fuzzing(self._options.fuzz_seed, self._options.examples))
        # For an interrupted scenario, whose end never comes.
        self._stack_cleanup.push(scene.cleanup)
        needs_payments = any(step.step_type == "given" for step in scenario.all_steps)
        obstacle = self._no_stack or (self._no_payments if needs_payments else None)
        psutil.cpu_percent()
        return Trial(scenario, scene, self._baseline, obstacle)

    def end(self, trial: Trial, scenario: Scenario) -> Outcome:
        crowded = psutil.cpu_percent() > _CROWDED_PERCENT
        result = trial.conclude(self._options.repeat_command(id_of(scenario)))
        scene, missed = trial.scene, result.verdict in ("fail", "inconclusive")
        broke_something = bool(scene.faults.windows or scene.faults.present)
        if not trial.obstacle:
            # A flag that sticks, or a lost connection, may not show at a glance.
            meddled = broke_something or scene.chaos.last_sent is not None
            self._spoilt = trial.left_damage or (missed and meddled)
            self._suspect = missed or broke_something
        return Outcome(
            result,
            scene.counts_lowered,
            disturbed=missed and trial.could_be_disturbed(crowded),
            stranded=bool(self._no_stack or self._no_payments),
        )

    def distrust(self) -> None:
        """Has the stack looked over before the next scenario."""
        self._suspect = True

    def make_sound(self) -> None:
        """Sees to it that no scenario pays for what an earlier one left."""
        if self._suspect and not self._spoilt and self.stack.parts:
            self._spoilt = bool(troubles(self.stack, self._chronic))
        if self._spoilt and not self._no_stack:
            try:
                self._renew()
            except (CannotRun, Failure) as error:
                self._no_stack = _earlier(Failure("the stack starts again", str(error)))
        self._spoilt = self._suspect = False

    def restart(self, services: Iterable[str]) -> None:
        """Starts these anew on the same stores, and forgets what was known of them."""
        self._chronic, self._no_stack, self._no_payments = set(), None, None
        self._suspect = False
        self._restart(services)

    def _open(self, announce: Announce) -> None:
        self._testbed = open_testbed(self._target, self._options, self._stack_cleanup, announce)
        try:
            self._baseline = Baseline(self.stack, self._excused)
        except Failure as failure:
            raise CannotRun(self.stack.safe(f"The stack did not stay up.\n{failure}")) from None

    def _renew(self) -> None:
        if self._target.throwaway and not (self._options.keep or self._options.watch):
            self._stack_cleanup.close()
            self._open(lambda _: None)
        else:
            self._restart(SERVICES)
        if self.stack.parts:
            self._learn_what_is_chronic()

    def _learn_what_is_chronic(self) -> None:
        found = troubles(self.stack)
        self._chronic = set(found)
        # A plain deposit has had all of its time. Each scenario that starts with one would too.
        deaths = [death for service in SERVICES if (death := death_of(self.stack, service))]
        if isinstance(miss := found.get(PAYMENTS), Failure) and (deaths or miss.timed_out):
            self._no_payments = _earlier([*deaths, miss][0])
        if deaths:
            self._restart(())

    def _restart(self, services: Iterable[str]) -> None:
        parts = self.stack.parts
        for part in parts.values():
            part.thaw()
        for name in parts.keys() & set(services):
            parts[name].kill()
        for group in (STORES, SERVICES):
            self.stack.start(
                it for it in group if it in parts and parts[it].exit_code() is not None
            )
        self._baseline = Baseline(self.stack, self._excused)


def _earlier(failure: Failure) -> Failure:
    return Failure(failure.expected, f"{failure.seen} (in an earlier scenario)")
