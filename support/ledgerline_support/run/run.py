"""One run of the suite, the same under `ledgerline check` and under plain behave."""

import gc
import shlex
import time
from contextlib import ExitStack

from ledgerline_support.common.errors import CannotRun, Failure

from .console import Console
from .digest import suite_digest
from .known_failures import KnownFailures
from .options import Options
from .reports import prepare_folder, write_reports
from .results import Report
from .scene import Fuzzing, Scene
from .selection import Scenario, all_scenarios, applies, id_of
from .soundness import Upkeep
from .testbed import open_testbed
from .trial import Trial


class Run:
    def __init__(
        self, settings: Options, chosen: list[Scenario], console: Console, cleanup: ExitStack
    ) -> None:
        started = self._started = time.monotonic()
        self._settings = settings
        self._console = console
        self._total = len(chosen) * settings.repeat
        self._counts_lowered = False
        if settings.full:
            _require_everything(settings, chosen)
        self._known = KnownFailures(settings.known_failures)
        if settings.report:
            prepare_folder(settings.report)

        self._testbed = open_testbed(settings.target(), settings, cleanup, console.aside)
        self._stack = self._testbed.stack
        try:
            self._upkeep = Upkeep(self._stack)
        except Failure as failure:
            raise CannotRun(self._stack.safe(f"The stack did not stay up.\n{failure}")) from None
        # A collection over all that is imported would stall the suite, and the host be blamed.
        gc.freeze()
        self.report = Report(
            target=self._stack.safe(self._stack.description),
            reference_services=list(self._stack.reference_services),
            suite_digest=suite_digest(),
            instrumented=settings.instrumented,
            signals=sorted(settings.signals),
        )
        console.opening(self.report, time.monotonic() - started)

    def begin(self, scenario: Scenario) -> Trial:
        scene = Scene(self._testbed, Fuzzing(self._settings.fuzz_seed, self._settings.examples))
        # For an interrupted scenario, whose end never comes.
        self._stack.cleanup.push(scene.cleanup)
        return Trial(scenario, scene, self._upkeep)

    def end(self, trial: Trial, scenario: Scenario) -> None:
        result = trial.conclude(self._repeat_command(scenario))
        self._counts_lowered |= trial.scene.counts_lowered
        self._known.apply(result)
        self.report.scenarios.append(result)
        self._console.scenario(result, len(self.report.scenarios), self._total)

    def finish(self) -> int:
        """Reports, and returns the exit code."""
        report = self.report
        counts = report.counts()
        all_passed = counts["pass"] == self._total
        for stale in self._known.stale():
            report.scenarios.append(stale)
            self._console.scenario(stale, self._total, self._total)
        if report.failed:
            report.conformance = "failed"
        elif self._settings.full and all_passed and not self._counts_lowered:
            report.conformance = "full"
        report.seconds = round(time.monotonic() - self._started, 3)
        if self._settings.report:
            write_reports(report, self._settings.report)
        self._console.closing(report, self._settings.report)

        if report.failed:
            return 1
        if counts["skipped"] == counts.total():
            raise CannotRun("Every selected scenario was skipped, so nothing was judged.")
        incomplete = self._settings.full and report.conformance != "full"
        return 3 if counts["inconclusive"] or incomplete else 0

    def _repeat_command(self, scenario: Scenario) -> str:
        settings = self._settings
        words = ["ledgerline", "check"]
        for replacement in settings.service:
            words += ["--service", replacement]
        for file in settings.compose:
            words += ["--compose", str(file)]
        words += ["--attach"] if settings.attach else []
        words += ["--instrumented"] if settings.instrumented else []
        for option in ("project", "procfile", "stores"):
            if (value := getattr(settings, option)) != Options.model_fields[option].default:
                words += [f"--{option}", str(value)]
        return shlex.join([*words, "--scenario", id_of(scenario)])


def _require_everything(settings: Options, chosen: list[Scenario]) -> None:
    judged = [it for it in all_scenarios() if applies(it, settings)]
    if settings.known_failures or len(chosen) < len(judged):
        raise CannotRun(
            "--full judges every scenario, so it takes no filter and no known failures."
        )
