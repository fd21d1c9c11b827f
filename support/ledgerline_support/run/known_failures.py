"""The known-failures file: scenario ids, one per line, that are expected to fail."""

from pathlib import Path

from ledgerline_support.common.errors import unknown
from ledgerline_support.common.rules import cited
from ledgerline_support.common.text import meaningful_lines, safe

from .results import Diagnosis, ScenarioResult
from .selection import all_scenarios, id_of, matches


class KnownFailures:
    def __init__(self, path: Path | None) -> None:
        self._path = path
        lines = meaningful_lines(path) if path else ()
        self._entries = {line.partition("#")[0].strip(): number for number, line in lines}

    def apply(self, result: ScenarioResult) -> None:
        line = next((n for entry, n in self._entries.items() if matches(entry, result.id)), None)
        if line and result.verdict == "fail":
            result.known = True
        elif line and result.verdict == "pass":
            result.verdict = "fail"
            result.diagnosis = Diagnosis(
                f"This passes, but {self._path}, line {line}, expects it to fail. Remove the entry."
            )

    def rules(self) -> set[str]:
        """The ids of the rules that the listed scenarios check."""
        listed = (
            it
            for it in (all_scenarios() if self._entries else [])
            if any(matches(entry, id_of(it)) for entry in self._entries)
        )
        return {rule for scenario in listed for rule in cited(scenario.effective_tags)}

    def stale(self) -> list[ScenarioResult]:
        """A failure for each entry that matches no scenario of the suite."""
        ids = [id_of(scenario) for scenario in all_scenarios()] if self._entries else []
        return [
            ScenarioResult(
                id=f"known-failures/line-{line}",
                name="An entry of the known-failures file matches no scenario",
                goal="",
                tags=[],
                verdict="fail",
                diagnosis=Diagnosis(
                    safe(f"{self._path}, line {line}: {unknown('scenario', entry, ids)}")
                ),
            )
            for entry, line in self._entries.items()
            if not any(matches(entry, it) for it in ids)
        ]
