"""What showed a fault: the decisive query, and the traces that count as evidence."""

import textwrap
from dataclasses import dataclass

from ledgerline_support.common.errors import CannotRun
from ledgerline_support.observatory import terminal
from ledgerline_support.observatory.queries import Result, run_query
from ledgerline_support.observatory.store import Reader

from .draw import Fault


@dataclass(frozen=True)
class Debrief:
    title: str
    explanation: str
    query: str
    result: Result | None
    trace_id: str
    # Why the player could not have found it, and the cure; empty if they could.
    blind_spot: str

    def __str__(self) -> str:
        parts = [
            self.title,
            textwrap.fill(self.explanation, 96),
            textwrap.fill(self.blind_spot, 96),
        ]
        if self.result and self.result.rows:
            shown = f"{self.query}\n\n{terminal.table(self.result)}"
            parts.append(f"The decisive query:\n\n{textwrap.indent(shown, '  ')}")
        if self.trace_id:
            parts.append(f"A trace that shows it: ledgerline trace {self.trace_id}")
        return "\n\n".join(filter(None, parts))


def debrief(reader: Reader, fault: Fault, onset: float) -> Debrief:
    cause = fault.cause
    try:
        result = run_query(reader, cause.query)
    except CannotRun:
        result = None
    trace_id = best_evidence(reader, fault, onset) if cause.measure else ""
    visible = trace_id if cause.measure else result is None or result.rows
    blind_spot = (
        f"Your telemetry could not have shown this directly: that takes {cause.needs}. The lesson "
        f"on {cause.lesson} (docs/lessons.md#{cause.lesson}) mends that, and "
        f"`ledgerline check --signals {cause.lesson}` tells you when it is done."
    )
    return Debrief(
        f"{cause.name} in {cause.service}: {cause.label}" if cause.service else "Nothing was wrong",
        cause.debrief.format(**fault.parameters),
        cause.query,
        result,
        trace_id,
        "" if visible else blind_spot,
    )


def best_evidence(reader: Reader, fault: Fault, onset: float, only: str = "") -> str:
    """The id of the recent trace that shows the fault best, or of `only` if that shows it."""
    among = (
        "trace_key = hash($only::VARCHAR)"
        if only
        else "time > getvariable('now_since') - INTERVAL 1 MINUTE"
    )
    rows = reader.rows(
        f"""SELECT any_value(trace_id) AS id, {fault.cause.measure} AS measure FROM keyed.spans
        WHERE {among} GROUP BY trace_key
        HAVING measure >= {fault.cause.at_least} AND epoch(max(time)) > $onset
        ORDER BY bool_or(parent_id IS NULL) DESC, measure DESC LIMIT 1""",
        only=only,
        onset=onset,
        **fault.parameters,
    )
    return str(rows[0]["id"]) if rows else ""
