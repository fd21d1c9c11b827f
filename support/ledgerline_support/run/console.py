"""What a run prints: progress, the failures, and a line for each goal."""

import os
import sys
import textwrap
from collections import Counter
from collections.abc import Collection
from pathlib import Path

import rich.console
from rich import box
from rich.control import Control
from rich.segment import ControlType
from rich.table import Table
from rich.text import Text

from ledgerline_contracts import SERVICES
from ledgerline_support.common.text import safe

from .results import Report, ScenarioResult

_BAR = 30
_PROGRESS_EVERY = 50
_INDENT = " " * 5
_STYLES = {"pass": "green", "full": "green", "fail": "bold red", "failed": "bold red"}


def _styled(word: str, width: int = 0) -> Text:
    quiet = word in ("not run", "retired")
    return Text(word.ljust(width), _STYLES.get(word, "dim" if quiet else "yellow"))


def target_line(report: Report) -> str:
    ours = report.reference_services
    whose = "all seven" if len(ours) == len(SERVICES) else ", ".join(ours) or "none known"
    return f"{report.target} (reference services: {whose})"


class _Stream(rich.console.Console):
    def on_broken_pipe(self) -> None:
        """A reader that has left, such as `head`, must not change the exit code."""
        self.quiet = True
        os.dup2(os.open(os.devnull, os.O_WRONLY), self.file.fileno())


class Console:
    def __init__(self) -> None:
        self.verbose = False
        # Scenarios whose pass is news, since they failed last time.
        self.mended: Collection[str] = ()
        # Bound now, since behave swaps sys.stdout while steps and hooks run.
        self._out, self._errors = (
            _Stream(file=file, markup=False, emoji=False, highlight=False)
            for file in (sys.stdout, sys.stderr)
        )
        self._progress_shown = False

    def say(self, message: str) -> None:
        self._print(Text(safe(message)))

    def aside(self, message: str) -> None:
        self._clear_progress()
        self._errors.print(safe(message), style="dim", soft_wrap=True)

    def error(self, message: str) -> None:
        self._clear_progress()
        self._errors.print(safe(message), style="red", soft_wrap=True)

    def opening(self, report: Report, seconds: float, lanes: int) -> None:
        copies = f"{lanes} copies " if lanes > 1 else ""
        self._print(
            Text(f"Judging {target_line(report)}; {copies}ready in {seconds:.1f} s.", "bold")
        )

    def scenario(self, result: ScenarioResult, number: int, total: int) -> None:
        if self.verbose or result.needs_attention or result.id in self.mended:
            self._tell(result)
        if self._out.is_terminal:
            self._clear_progress()
            filled = _BAR * number // total
            self._out.print(f"[{'#' * filled:<{_BAR}}] {number} of {total}", style="dim", end="")
            self._progress_shown = True
        elif number % _PROGRESS_EVERY == 0:
            self.say(f"{number} of {total} judged")

    def _tell(self, result: ScenarioResult) -> None:
        self._print(
            _styled("known failure" if result.known else result.verdict, 4),
            Text(f"{result.goal:<3} {result.name}"),
            Text(f"{result.seconds:.1f} s", "dim"),
        )
        if result.evidence and (self.verbose or result.needs_attention):
            self._print(Text(_INDENT + "; ".join(result.evidence), "dim"))
        if result.diagnosis and not result.known:
            self._print(Text(textwrap.indent(str(result.diagnosis), _INDENT)))

    def closing(self, report: Report, folder: Path | None, unjudged: int) -> None:
        self._clear_progress()
        table = Table("Goal", "", "Verdict", "Passed", "Seconds", box=box.SIMPLE_HEAD)
        for goal in report.goals():
            figures = [f"{goal.counts['pass']} of {goal.counts.total()}", f"{goal.seconds:.1f}"]
            table.add_row(
                goal.goal, goal.title, _styled(goal.verdict), *(figures if goal.counts else [])
            )
        self._out.print(table)
        for result in report.scenarios:
            if result.needs_attention:
                self._print(_styled(result.verdict), Text(result.id))
        skips = (it.diagnosis for it in report.scenarios if it.verdict == "skipped")
        for reason, count in Counter(it.message for it in skips if it).items():
            self._print(_styled("skipped"), Text(f"{count}: {reason}"))
        if unjudged:
            self.say(f"Stopped at the first failure, with {unjudged} not judged.")
        counts = report.counts()
        tally = f"{counts['pass']} passed, {counts['fail']} failed"
        tally += "".join(f", {counts[it]} {it}" for it in ("inconclusive", "skipped") if counts[it])
        self._print(Text(tally))
        if folder:
            self._print(Text(safe(f"Report: {folder / 'report.html'}")))
        self._print(
            Text(f"Judged {target_line(report)} in {report.seconds:.0f} s"),
            Text(f"with suite {report.suite_digest}. Conformance:"),
            _styled(report.conformance),
        )

    def _print(self, *pieces: Text) -> None:
        self._clear_progress()
        self._out.print(*pieces, soft_wrap=True)

    def _clear_progress(self) -> None:
        if self._progress_shown:
            self._progress_shown = False
            self._out.control(Control(ControlType.CARRIAGE_RETURN, (ControlType.ERASE_IN_LINE, 2)))
