"""The tables that hold telemetry, and the three views of them that queries use."""

from typing import Literal

Table = Literal["spans", "logs", "metrics"]

# Each column's type and meaning. The page shows this as help.
COLUMNS: dict[Table, dict[str, tuple[str, str]]] = {
    "spans": {
        "time": ("TIMESTAMP", "when it began, in UTC"),
        "service": ("VARCHAR", "who did the work"),
        "kind": ("VARCHAR", "server, client, producer, consumer or internal"),
        "operation": ("VARCHAR", "the method and route, the SQL, or else the name"),
        "duration_ms": ("DOUBLE", "how long it took"),
        "failed": ("BOOLEAN", "whether it is marked as an error, or has a status from 500"),
        "status": ("INTEGER", "the HTTP status"),
        "entry": ("BOOLEAN", "whether a service's work begins here: a request, event or job"),
        "store": ("VARCHAR", "the store that it calls: postgres or redis"),
        "name": ("VARCHAR", "the name that the service gave it"),
        "trace_id": ("VARCHAR", "32 hex digits"),
        "span_id": ("VARCHAR", "16 hex digits"),
        "parent_id": ("VARCHAR", "its parent's span_id"),
        "links": ("STRUCT(trace_id VARCHAR, span_id VARCHAR)[]", "the spans that it links to"),
        "attributes": ("JSON", "read one with attributes->>'http.route'"),
        "events": ("JSON", "a list, which holds any exception"),
    },
    "logs": {
        "time": ("TIMESTAMP", "in UTC"),
        "service": ("VARCHAR", "who wrote it"),
        "level": ("VARCHAR", "trace, debug, info, warn, error or fatal"),
        "message": ("VARCHAR", "the text"),
        "trace_id": ("VARCHAR", "the trace that it belongs to"),
        "span_id": ("VARCHAR", "the span that it belongs to"),
        "attributes": ("JSON", "its other fields"),
    },
    "metrics": {
        "time": ("TIMESTAMP", "in UTC"),
        "service": ("VARCHAR", "who measured it"),
        "name": ("VARCHAR", "the metric"),
        "kind": ("VARCHAR", "gauge, counter or histogram"),
        "unit": ("VARCHAR", "as the service declared it"),
        "labels": ("JSON", "read one with labels->>'route'"),
        "value": ("DOUBLE", "a gauge's reading, a counter's total, or new observations' mean"),
        "increase": ("DOUBLE", "how far a counter or a histogram's count rose since the last row"),
        "buckets": ("STRUCT(up_to DOUBLE, count DOUBLE)[]", "a histogram's new observations"),
    },
}

# Joins on these numbers take a fraction of the time and memory of joins on the ids' text.
_KEYS: dict[Table, dict[str, str]] = {
    "spans": {
        "trace_key": "hash(trace_id)",
        "span_key": "hash(trace_id, span_id)",
        "caller_key": "CASE WHEN parent_id IS NULL THEN hash(links[1].trace_id, links[1].span_id)"
        " ELSE hash(trace_id, parent_id) END",
    },
    "logs": {"trace_key": "hash(trace_id)"},
    "metrics": {},
}

# Each reader sets these variables for itself.
_PERIOD = """CASE WHEN time > getvariable('now_since') AND time <= getvariable('now_until')
    THEN 'now' WHEN time > getvariable('before_since') AND time <= getvariable('before_until')
    THEN 'before' END"""
_SECONDS = """CASE period WHEN 'now' THEN getvariable('now_seconds')
    WHEN 'before' THEN getvariable('before_seconds') END"""


def definitions() -> str:
    """`stored.x` is a table, `keyed.x` adds `period`, and plain `x` hides the inner columns."""
    statements = [
        "CREATE SCHEMA stored",
        "CREATE SCHEMA keyed",
        f"CREATE MACRO seconds(period) AS {_SECONDS}",
    ]
    for table, columns in COLUMNS.items():
        typed = [f"{name} {kind}" for name, (kind, _) in columns.items()]
        typed += ["batch INTEGER", *(f"{key} UBIGINT" for key in _KEYS[table])]
        statements += [
            f"CREATE TABLE stored.{table} ({', '.join(typed)})",
            f"CREATE VIEW keyed.{table} AS SELECT *, {_PERIOD} AS period FROM stored.{table}",
            f"CREATE VIEW {table} AS SELECT {', '.join(columns)}, period FROM keyed.{table}",
        ]
    return ";".join(statements)


def insertion(table: Table) -> str:
    """Takes `$rows`, a JSON list of objects whose `time` is in microseconds, and `$batch`."""
    types = {name: kind for name, (kind, _) in COLUMNS[table].items()} | {"time": "BIGINT"}
    shape = ", ".join(f'"{name}": "{kind}"' for name, kind in types.items())
    added = ", ".join(["$batch", *_KEYS[table].values()])
    return (
        f"INSERT INTO stored.{table} SELECT * REPLACE (make_timestamp(time) AS time), {added}"
        f" FROM (SELECT unnest(it) FROM (SELECT unnest(from_json($rows, '[{{{shape}}}]')) AS it))"
    )
