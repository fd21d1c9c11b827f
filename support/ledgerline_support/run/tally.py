"""Gathers the results of one pass over the scenarios, and draws the conclusion."""

import threading
import time

from ledgerline_support.common.errors import CannotRun

from .console import Console
from .known_failures import KnownFailures
from .lane import Outcome
from .last_failures import remember_failures
from .options import Options
from .reports import write_reports
from .results import Report, ScenarioResult


class Tally:
    def __init__(
        self, report: Report, total: int, options: Options, console: Console, started: float
    ) -> None:
        self.report = report
        self._total = total
        self._options = options
        self._console = console
        self._started = started
        self._known = KnownFailures(options.known_failures)
        self._results: dict[int, ScenarioResult] = {}
        self._counts_lowered = False
        self._closed = False
        self._lock = threading.Lock()

    def add(self, place: int, outcome: Outcome) -> None:
        with self._lock:
            if not self._closed:
                self._counts_lowered |= outcome.counts_lowered
                self._known.apply(outcome.result)
                self._results[place] = outcome.result
                self._console.scenario(outcome.result, len(self._results), self._total)

    def close(self) -> None:
        """Takes no more results, and puts them in the order of a serial run."""
        with self._lock:
            self._closed = True
        self.report.scenarios = [result for _, result in sorted(self._results.items())]
        remember_failures(self.report.scenarios)

    def conclude(self) -> int:
        """Reports, and returns the exit code."""
        self.close()
        report, options = self.report, self._options
        counts = report.counts()
        if counts.total() < self._total and not report.failed:
            raise CannotRun("The run was cut short; there is no verdict.")
        for stale in self._known.stale():
            report.scenarios.append(stale)
            self._console.scenario(stale, self._total, self._total)
        if report.failed:
            report.conformance = "failed"
        elif options.full and counts["pass"] == self._total and not self._counts_lowered:
            report.conformance = "full"
        report.seconds = round(time.monotonic() - self._started, 3)
        if options.report:
            write_reports(report, options.report)
        self._console.closing(report, options.report, unjudged=self._total - counts.total())
        if report.failed:
            return 1
        if counts["skipped"] == counts.total():
            raise CannotRun("Every selected scenario was skipped, so nothing was judged.")
        incomplete = options.full and report.conformance != "full"
        return 3 if counts["inconclusive"] or incomplete else 0
