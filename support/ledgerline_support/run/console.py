"""What a run prints: progress, then the goals."""

import sys
import textwrap
from pathlib import Path

import rich.console
from rich import box
from rich.table import Table
from rich.text import Text

from ledgerline_contracts import SERVICES
from ledgerline_support.common.text import safe

from .results import Report, ScenarioResult

_STYLES = {"pass": "green", "full": "green", "fail": "bold red", "failed": "bold red"}


def _styled(word: str, width: int = 0) -> Text:
    quiet = word in ("not run", "retired")
    return Text(word.ljust(width), _STYLES.get(word, "dim" if quiet else "yellow"))


def target_line(report: Report) -> str:
    ours = report.reference_services
    whose = "all seven" if len(ours) == len(SERVICES) else ", ".join(ours) or "none known"
    return f"{report.target} (reference services: {whose})"


class Console:
    def __init__(self) -> None:
        # Bound now, since behave swaps sys.stdout while steps and hooks run.
        self._out, self._errors = (
            rich.console.Console(file=file, markup=False, emoji=False, highlight=False)
            for file in (sys.stdout, sys.stderr)
        )

    def aside(self, message: str) -> None:
        self._errors.print(safe(message), style="dim", soft_wrap=True)

    def error(self, message: str) -> None:
        self._errors.print(safe(message), style="red", soft_wrap=True)

    def opening(self, report: Report, seconds: float) -> None:
        self._print(Text(f"Judging {target_line(report)}; ready in {seconds:.1f} s.", "bold"))

    def scenario(self, result: ScenarioResult, number: int, total: int) -> None:
        self._print(
            Text(f"{number:>{len(str(total))}}/{total}", "dim"),
            _styled("known failure" if result.known else result.verdict, 4),
            Text(f"{result.goal:<3} {result.name}"),
            Text(f"{result.seconds:.1f} s", "dim"),
        )
        indent = " " * (2 * len(str(total)) + 11)
        if result.evidence:
            self._print(Text(indent + "; ".join(result.evidence), "dim"))
        if result.diagnosis and not result.known:
            self._print(Text(textwrap.indent(str(result.diagnosis), indent)))

    def closing(self, report: Report, folder: Path | None) -> None:
        table = Table("Goal", "", "Verdict", "Passed", "Seconds", box=box.SIMPLE_HEAD)
        for goal in report.goals():
            figures = [f"{goal.counts['pass']} of {goal.counts.total()}", f"{goal.seconds:.1f}"]
            table.add_row(
                goal.goal, goal.title, _styled(goal.verdict), *(figures if goal.counts else [])
            )
        self._out.print(table)
        for result in report.scenarios:
            if result.verdict in ("fail", "inconclusive") and not result.known:
                self._print(_styled(result.verdict), Text(result.id))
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
        self._out.print(*pieces, soft_wrap=True)
