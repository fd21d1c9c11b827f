"""The spans of one trace, as a tree that can be asked and drawn."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ledgerline_contracts import Service
from ledgerline_support.common.text import shorten
from ledgerline_support.evidence.telemetry import conventions
from ledgerline_support.evidence.telemetry.records import Span

_MOST_LINES = 32


class Tree:
    def __init__(self, spans: Sequence[Span], caller_span_id: str) -> None:
        self.spans = sorted(spans, key=lambda span: span.start)
        self._root = caller_span_id
        self._children: dict[str, list[Span]] = defaultdict(list)
        for span in self.spans:
            self._children[span.parent_id].append(span)

    def servers(self, service: Service) -> list[Span]:
        return [it for it in self.spans if it.service == service and it.kind == "server"]

    def inside(self, service: Service) -> list[Span]:
        """All that descends from the service's server spans."""
        return [span for it in self.servers(service) for _, span in self._below(it.span_id)]

    def orphans(self) -> list[Span]:
        """The spans whose parent is neither the caller nor in the trace."""
        known = {self._root, *(span.span_id for span in self.spans)}
        return [span for span in self.spans if span.parent_id not in known]

    def drawing(self, marks: Sequence[tuple[Span | None, str]] = ()) -> str:
        """Each mark stands beside its span. One with no span gets a line of its own."""
        rows: list[tuple[int, Span]] = list(self._below(self._root))
        notes = {id(span): note for span, note in marks if span}
        for orphan in self.orphans():
            notes.setdefault(id(orphan), "its parent is not in the trace")
            rows += [(0, orphan), *self._below(orphan.span_id)]
        lines = ["the suite's own call"]
        for number, (depth, span) in enumerate(rows):
            note = f"   <-- {notes[id(span)]}" if id(span) in notes else ""
            if number < _MOST_LINES or (note and len(lines) < _MOST_LINES + 4):
                lines.append(f"{'  ' * min(depth, 12)}{describe(span)}{note}")
        if (left_out := len(rows) + 1 - len(lines)) > 0:
            lines.append(f"  and {left_out} more spans")
        lines += [f"  ???   <-- {note}" for span, note in marks if not span]
        return "".join(f"\n  {line}" for line in lines)

    def _below(self, span_id: str) -> Iterator[tuple[int, Span]]:
        waiting = [(1, span) for span in reversed(self._children[span_id])]
        # A broken exporter can repeat ids, and so make a cycle.
        seen = {span_id}
        while waiting:
            depth, span = waiting.pop()
            yield depth, span
            if span.span_id not in seen:
                seen.add(span.span_id)
                waiting += [(depth + 1, it) for it in reversed(self._children[span.span_id])]


def describe(span: Span) -> str:
    facts = [span.kind, conventions.store(span), conventions.status(span.attributes)]
    said = ", ".join(str(it) for it in (*facts, span.failed and "error") if it)
    return f"{span.service}: {shorten(' '.join(span.name.split()), 50)} ({said})"
