"""behave's hooks. They own no clean-up that the guardian would not also do.

behave runs the scenarios. It is given them one at a time, as the schedule hands them to this lane.
"""

import atexit
import copy
import sys
import traceback
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from ledgerline_support.common.errors import CannotRun, os_refusal
from ledgerline_support.common.foreign_settings import ignore_foreign_settings
from ledgerline_support.common.interrupts import Interrupts

from .console import Console
from .options import Options, load_options
from .plan import jobs_for
from .reports import clear_folder
from .run import Run, start_run
from .schedule import Job
from .selection import Scenario, id_of, scenarios_of, select
from .side_lanes import SideLane
from .trial import Trial

__all__ = ["after_scenario", "before_all", "before_scenario"]


class _BehaveLane:
    """Enrolled as behave's last reporter: after an abort, `end` is called and hooks are not."""

    def __init__(self, runner: Any) -> None:
        self._runner = runner
        self._console = Console()
        self._cleanup = ExitStack()
        self._interrupts = Interrupts()
        self._run: Run | SideLane | None = None
        self._job: Job | None = None
        self._scenarios: dict[str, Scenario] = {}
        self._refusal = "The run was cut short; there is no verdict."
        # For an exception in behave itself.
        atexit.register(self._cleanup.close)

    def start(self) -> None:
        config, features = self._runner.config, self._runner.features
        offered = [it for it in scenarios_of(features) if it.should_run(config)]
        features.clear()
        with self._ending_the_run_on_error():
            options = _options(config)
            self._console.verbose = options.verbose
            chosen = select(offered, options, str(config.tag_expression), self._console.aside)
            self._scenarios = {id_of(it): it for it in chosen}
            self._run = start_run(jobs_for(chosen, options), options, self._console, self._cleanup)
            self._queue_next()

    def begin_scenario(self, scenario: Scenario) -> Trial | None:
        assert self._run and self._job
        with self._ending_the_run_on_error():
            return self._run.lane.begin(scenario, self._job.alone)
        scenario.skip()
        return None

    def end_scenario(self, trial: Trial | None, scenario: Scenario) -> None:
        assert self._run and self._job
        with self._ending_the_run_on_error():
            if trial and not self._interrupts.exit_code:
                self._run.record(self._job, self._run.lane.end(trial, scenario))
                self._queue_next()

    def feature(self, _: object) -> None:
        pass

    def end(self) -> None:
        self._interrupts.hold()
        if isinstance(self._run, SideLane):
            self._run.finish()
        with self._cleanup:
            code = self._run.exit_code if self._run else None
            if code is None:
                code = self._interrupts.exit_code or 2
                interrupted = "Interrupted; there is no verdict."
                self._console.error(interrupted if self._interrupts.exit_code else self._refusal)
        sys.exit(code)

    def _queue_next(self) -> None:
        """behave's loops over features and their scenarios take in what is appended meanwhile."""
        assert self._run
        if not (job := self._run.next_job()):
            return
        self._job, features = job, self._runner.features
        scenario = _unrun_copy(self._scenarios[job.scenario_id])
        if not features or features[-1].filename != scenario.filename:
            features.append(copy.copy(scenario.feature))
            features[-1].run_items, features[-1].scenarios = [], []
        features[-1].run_items.append(scenario)
        features[-1].scenarios.append(scenario)

    @contextmanager
    def _ending_the_run_on_error(self) -> Iterator[None]:
        """With nothing more queued, behave comes to its end."""
        try:
            yield
        except CannotRun as refusal:
            self._refusal = str(refusal)
        except OSError as error:
            self._refusal = str(os_refusal(error))
        except KeyboardInterrupt:
            pass
        except Exception:
            self._refusal = f"The suite itself went wrong.\n{traceback.format_exc(limit=-4)}"


def _unrun_copy(scenario: Scenario) -> Scenario:
    """It may be queued again while it still runs, and a skip would stick to it."""
    fresh = copy.copy(scenario)
    fresh.steps = [copy.copy(step) for step in scenario.steps]
    return fresh


def _options(config: Any) -> Options:
    options: Options | None = config.userdata.get("options")
    if not options:
        options = load_options()
        if options.report:
            clear_folder(options.report)
    options.fail_fast |= config.stop
    # behave's own formatters and reporters would see only the first lane's scenarios.
    if config.format != ["null"] or config.junit or config.summary:
        options.jobs = 1
    return options


def before_all(context: Any) -> None:
    if not context.config.dry_run:
        ignore_foreign_settings()
        context.lane = _BehaveLane(context._runner)
        context.config.reporters.append(context.lane)
        context.lane.start()


def before_scenario(context: Any, scenario: Any) -> None:
    context.trial = context.lane.begin_scenario(scenario)


def after_scenario(context: Any, scenario: Any) -> None:
    context.lane.end_scenario(context.trial, scenario)
