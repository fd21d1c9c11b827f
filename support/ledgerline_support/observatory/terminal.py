"""A query's result and a trace, as text."""

from collections.abc import Iterator

from ledgerline_support.common.text import safe

from .figures import cell, duration
from .queries import MOST_ROWS, Result
from .views.waterfall import Waterfall

_BAR_WIDTH = 24
_DEEPEST = 20


def table(result: Result) -> str:
    cells = [list(map(_one_line, result.columns))]
    cells += [[_one_line(cell(it)) for it in row] for row in result.rows]
    widths = [min(max(map(len, column)), 60) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]
    return "\n".join(lines + [f"(Only the first {MOST_ROWS:,} rows are shown.)"] * result.cut_short)


def _one_line(text: object) -> str:
    return safe(str(text)).replace("\n", "\\n")


def drawing(trace: Waterfall) -> str:
    return "\n".join(_lines(trace))


def _lines(trace: Waterfall) -> Iterator[str]:
    total, heaviest = trace.total_ms, trace.heaviest
    yield f"Trace {trace.trace_id}: {trace.span_count:,} spans in {duration(total)}"
    if len(trace.bars) < trace.span_count:
        yield f"Only the first {len(trace.bars):,} are drawn."
    for bar in trace.bars:
        start = min(int(bar.start_ms / total * _BAR_WIDTH), _BAR_WIDTH - 1)
        length = max(round(bar.end_ms / total * _BAR_WIDTH) - start, 1)
        span, indent = bar.span, "  " * min(bar.depth, _DEEPEST)
        remarks = [
            *(["FAILED"] if span["failed"] else []),
            *([f"status {span['status']}"] if span["status"] else []),
            *([f"most time of its own: {duration(bar.own_ms)}"] if bar is heaviest else []),
            *filter(None, [bar.remark]),
        ]
        shape = (" " * start + "█" * length).ljust(_BAR_WIDTH)
        yield (
            f"{shape} {duration(span['duration_ms']):>9}  {indent}"
            + _one_line(f"{span['service']}: {span['operation']}")
            + (f"  [{'; '.join(remarks)}]" if remarks else "")
        )
        for event in span["events"]:
            yield from _record(f"{'':<36}{indent}  ", f"event {event['name']}", event["attributes"])
    if trace.logs:
        yield "\nLog records:"
    for record in trace.logs:
        said = " ".join(filter(None, [record["service"], record["level"], record["message"]]))
        yield from _record("  ", said, record["attributes"])
    for other in trace.followers:
        yield _one_line(f"Goes on in {other['service']}, as trace {other['trace_id']}")


def _record(indent: str, title: str, fields: dict[str, object]) -> Iterator[str]:
    """Of the fields, only an exception's and those of several lines are worth the room."""
    yield indent + _one_line(title)
    for name, value in fields.items():
        if name.startswith("exception.") or "\n" in str(value):
            yield from (f"{indent}  | {line}" for line in safe(str(value)).splitlines())
