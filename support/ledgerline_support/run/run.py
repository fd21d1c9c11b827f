"""One run of the suite, the same under `ledgerline check` and under plain behave."""

import threading
import time
from contextlib import ExitStack, suppress
from dataclasses import replace

import psutil

from ledgerline_contracts import SERVICES
from ledgerline_support.common.errors import CannotRun, Failure, Skipped
from ledgerline_support.common.host import cores
from ledgerline_support.targets.target import Target

from .console import Console
from .digest import suite_digest
from .known_failures import KnownFailures
from .lane import Lane, Outcome
from .last_failures import last_failures
from .options import Options
from .plan import lane_count
from .results import Report
from .schedule import FIRST_LANE, Job, Schedule
from .side_lanes import SideLane, SideLanes
from .tally import Tally


def start_run(
    jobs: list[Job], options: Options, console: Console, cleanup: ExitStack
) -> "Run | SideLane":
    """Returns in this process, and in a new one for each further lane."""
    started, target = time.monotonic(), options.target()
    # Read now, so that a bad file is refused before anything starts.
    KnownFailures(options.known_failures)
    others = SideLanes()
    count = lane_count(jobs, options) if target.throwaway else 1
    if line := others.fork(count - 1):
        return SideLane(line, options, cleanup)
    cleanup.callback(others.close)
    if count > 1:
        target = target.prepared(cleanup, console.aside)
    return Run(target, others, jobs, options, console, cleanup, started)


class Run:
    """The first lane, which also hands out the jobs and gathers the results."""

    def __init__(
        self,
        target: Target,
        others: SideLanes,
        jobs: list[Job],
        options: Options,
        console: Console,
        cleanup: ExitStack,
        started: float,
    ) -> None:
        self._others = others
        self._jobs = jobs
        self._options = options
        self._console = console
        self._changed = threading.Event()
        self.exit_code: int | None = None
        # The other lanes end before what they share is removed, and beside this one.
        cleanup.callback(others.close)
        opening = time.monotonic()
        copies = len(others.numbers)
        at_once = (copies + 1) * target.copy_gib * 2**30 < psutil.virtual_memory().available
        if at_once:
            others.open(target, copies)
        self.lane = Lane(target, options, cleanup, console.aside)
        cleanup.callback(others.dismiss)
        if copies:
            if not at_once:
                # Only now, so that a fixed port is all the first stack's, and its size is known.
                others.open(target, self._copies_that_fit())
            self._await_copies(time.monotonic() - opening)
        self._begin_pass(jobs, started)
        console.opening(self._tally.report, time.monotonic() - started, 1 + len(others.numbers))
        others.serve(self._schedule, self.record)
        if options.watch:
            from .file_changes import watch_files

            reports = [options.report] if options.report else []
            watch_files(options.watch, reports, self._notice_change, cleanup)

    def next_job(self) -> Job | None:
        while not (job := self._schedule.take(FIRST_LANE)):
            if not self._options.watch:
                self._conclude()
                return None
            self._await_next_pass()
        return job

    def record(self, job: Job, outcome: Outcome) -> None:
        if not job.alone:
            if outcome.stranded:
                self._schedule.narrow()
            if outcome.disturbed:
                self._schedule.again_alone(job)
                return
        self._tally.add(job.place, outcome)
        if (
            self._options.fail_fast
            and outcome.result.verdict == "fail"
            and not outcome.result.known
        ):
            self._schedule.stop()

    def _copies_that_fit(self) -> int:
        count = len(self._others.numbers)
        if not self._options.jobs:
            with suppress(Skipped):
                size = sum(part.memory() for part in self.lane.stack.parts.values())
                count = min(count, psutil.virtual_memory().available // (2 * size))
        return count

    def _await_copies(self, first_took: float) -> None:
        if problem := self._others.await_copies(10 + (len(self._others.numbers) + 2) * first_took):
            cause = self.lane.stack.safe(problem).partition("\n")[0]
            self._console.aside(f"Judging on one stack, since a second copy failed: {cause}")
        # A copy may have ended its twin, or taken over a file of its.
        self.lane.distrust()

    def _begin_pass(self, jobs: list[Job], started: float) -> None:
        stack = self.lane.stack
        report = Report(
            target=stack.safe(stack.description),
            reference_services=list(stack.reference_services),
            suite_digest=suite_digest(),
            instrumented=self._options.instrumented,
            signals=sorted(self._options.signals),
        )
        self._tally = Tally(report, len(jobs), self._options, self._console, started)
        self._schedule = Schedule(jobs, [FIRST_LANE, *self._others.numbers], cores())

    def _conclude(self) -> None:
        self._others.dismiss()
        self.exit_code = self._tally.conclude()
        if self._options.keep and self.exit_code:
            self.lane.make_sound()
            stack = self.lane.stack
            for name, value in stack.addresses.environment().items():
                self._console.say(stack.safe(f"{name}={value}"))
            self._console.say("The stack stays up, with its flags off. Ctrl-C stops it.")
            threading.Event().wait()

    def _notice_change(self) -> None:
        self._changed.set()
        self._schedule.stop()

    def _await_next_pass(self) -> None:
        if self._changed.is_set():
            self._tally.close()
        else:
            self._tally.conclude()
        while not self._restart_on_a_change():
            pass
        failed = self._console.mended = last_failures()
        order = sorted(self._jobs, key=lambda job: job.scenario_id not in failed)
        self._begin_pass([replace(job, place=n) for n, job in enumerate(order)], time.monotonic())
        if self._changed.is_set():
            self._schedule.stop()

    def _restart_on_a_change(self) -> bool:
        if not self._changed.is_set():
            self._console.say("Waiting for a change. Ctrl-C stops.")
        self._changed.wait()
        self._changed.clear()
        stack = self.lane.stack
        own = [it for it in SERVICES if it not in stack.reference_services] or SERVICES
        self._console.say(f"Files changed. Restarting {', '.join(own)}.")
        try:
            self.lane.restart(own)
        except (CannotRun, Failure) as error:
            self._console.error(stack.safe(str(error)))
            return False
        return True
