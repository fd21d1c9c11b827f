"""One trace as a tree in time, whatever is wrong with it."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from ledgerline_support.common.errors import CannotRun
from ledgerline_support.common.text import shorten
from ledgerline_support.observatory.figures import duration
from ledgerline_support.observatory.store import Reader, Row

MOST_SPANS = 1_000
_MOST_LOGS = 500
_OF_TRACE = "trace_key = hash($id::VARCHAR) AND trace_id = $id"


@dataclass(eq=False)
class Bar:
    span: Row
    start_ms: float
    depth: int = 0
    # The time during which none of its children ran.
    own_ms: float = 0
    remark: str = ""
    logs: list[Row] = field(default_factory=list)

    @property
    def end_ms(self) -> float:
        return self.start_ms + float(self.span["duration_ms"])


@dataclass(frozen=True)
class Waterfall:
    trace_id: str
    bars: list[Bar]
    # All of the trace's, drawn or not.
    span_count: int
    logs: list[Row]
    # The traces that link to this one.
    followers: list[Row]

    @property
    def total_ms(self) -> float:
        return max(0.001, *(bar.end_ms for bar in self.bars))

    @property
    def heaviest(self) -> Bar:
        return max(self.bars, key=lambda bar: bar.own_ms)

    @property
    def first_failure(self) -> Bar | None:
        """The deepest failed span, which is where an error began."""
        failed = [bar for bar in self.bars if bar.span["failed"]]
        return max(failed, key=lambda bar: bar.depth, default=None)

    @property
    def repeats(self) -> list[tuple[Bar, int]]:
        """The first of each call that one span made three times or more, and how often."""
        calls = {bar: (bar.span["parent_id"], bar.span["operation"]) for bar in self.bars}
        counts = Counter(call for bar, call in calls.items() if bar.span["kind"] == "client")
        firsts = {call: bar for bar, call in reversed(calls.items())}
        return [(firsts[call], count) for call, count in counts.most_common(3) if count >= 3]


def full_trace_id(reader: Reader, typed: str) -> str:
    """The id of the one stored trace whose id begins so."""
    start = typed.strip().lower()
    if not re.fullmatch("[0-9a-f]{6,32}", start):
        raise CannotRun(
            f"{shorten(typed, 60)!r} is not a trace id. Give its first 6 to 32 hex digits."
        )
    condition = _OF_TRACE if len(start) == 32 else "entry AND starts_with(trace_id, $id)"
    sql = f"SELECT DISTINCT trace_id FROM keyed.spans WHERE {condition} LIMIT 2"
    match reader.rows(sql, id=start):
        case []:
            raise CannotRun(f"No trace {start} is stored. It may be too new, or too old.")
        case [only]:
            return str(only["trace_id"])
    raise CannotRun(f"Several traces' ids begin with {start}. Give more of it.")


def waterfall(reader: Reader, typed_id: str) -> Waterfall:
    trace_id = full_trace_id(reader, typed_id)
    spans = reader.rows(
        f"""SELECT * REPLACE (epoch(time) AS time) FROM keyed.spans WHERE {_OF_TRACE}
        ORDER BY time, duration_ms DESC LIMIT {MOST_SPANS}""",
        id=trace_id,
    )
    [count] = reader.rows(f"SELECT count(*) AS n FROM keyed.spans WHERE {_OF_TRACE}", id=trace_id)
    logs = reader.rows(
        f"""SELECT * REPLACE (epoch(time) AS time) FROM keyed.logs WHERE {_OF_TRACE}
        ORDER BY time LIMIT {_MOST_LOGS}""",
        id=trace_id,
    )
    followers = reader.rows(
        f"""SELECT DISTINCT trace_id, service, operation FROM keyed.spans
        WHERE caller_key IN (SELECT span_key FROM keyed.spans WHERE {_OF_TRACE})
            AND trace_id <> $id LIMIT 10""",
        id=trace_id,
    )
    bars = _as_tree([Bar(span, (span["time"] - spans[0]["time"]) * 1000) for span in spans])
    by_id = {bar.span["span_id"]: bar for bar in bars}
    for record in logs:
        if owner := by_id.get(record["span_id"]):
            owner.logs.append(record)
    return Waterfall(trace_id, bars, count["n"], logs, followers)


def _as_tree(bars: list[Bar]) -> list[Bar]:
    """Each bar once, below its parent if it has one."""
    children: dict[str | None, list[Bar]] = defaultdict(list)
    for bar in bars:
        children[bar.span["parent_id"]].append(bar)
    known = {bar.span["span_id"] for bar in bars}
    roots = [bar for bar in bars if bar.span["parent_id"] not in known]
    placed: dict[Bar, None] = {}
    # What no root reaches hangs from a cycle.
    for top in [*roots, *bars]:
        if top not in placed and top.span["parent_id"]:
            in_cycle = top.span["parent_id"] in known
            top.remark = "its parents form a cycle" if in_cycle else "its parent is missing"
        waiting = [top]
        while waiting:
            if (bar := waiting.pop()) not in placed:
                placed[bar] = None
                below = [it for it in children.pop(bar.span["span_id"], []) if it not in placed]
                _adopt(bar, below)
                waiting += reversed(below)
    return list(placed)


def _adopt(parent: Bar, children: list[Bar]) -> None:
    covered, reached = 0.0, parent.start_ms
    for child in children:
        child.depth = parent.depth + 1
        end = min(child.end_ms, parent.end_ms)
        covered += max(end - max(child.start_ms, reached), 0)
        reached = max(reached, end)
        if child.span["kind"] == "consumer" and (wait := child.start_ms - parent.end_ms) >= 100:
            child.remark = f"waited {duration(wait)} in the queue"
    parent.own_ms = parent.span["duration_ms"] - covered
