"""Who calls whom, from the spans' parents and links."""

from dataclasses import dataclass

from ledgerline_support.observatory.figures import compared
from ledgerline_support.observatory.store import Reader

from .vitals import VITALS, Vitals

OUTSIDE = ""
MOST_EDGES = 40
# Stands for a parent span that has not arrived.
_UNKNOWN = "?"

# A call is timed by its caller where it can be, since a callee does not see its own queue.
_EDGES = f"""
WITH callers AS (
    SELECT span_key, service, kind, duration_ms FROM keyed.spans
    WHERE time BETWEEN getvariable('before_since') AND getvariable('now_until')
        AND store IS DISTINCT FROM 'postgres' AND kind <> 'consumer'
), calls AS (
    SELECT coalesce(caller.service, if(parent_id IS NULL, '{OUTSIDE}', '{_UNKNOWN}')) AS source,
        callee.service AS target, period, failed,
        CASE callee.kind WHEN 'consumer' THEN 'event' ELSE 'request' END AS way,
        CASE WHEN callee.kind = 'server' AND caller.kind = 'client' THEN caller.duration_ms
            ELSE callee.duration_ms END AS duration_ms
    FROM keyed.spans callee LEFT JOIN callers caller ON caller.span_key = callee.caller_key
    WHERE period IS NOT NULL AND callee.kind IN ('server', 'consumer')
    UNION ALL
    SELECT service, store, period, failed, 'store', duration_ms FROM keyed.spans
    WHERE period IS NOT NULL AND store IS NOT NULL
)
SELECT source, target, way, period, {VITALS} FROM calls WHERE source <> target
GROUP BY source, target, way, period ORDER BY rate DESC LIMIT {2 * MOST_EDGES}
"""


@dataclass(frozen=True)
class Edge:
    source: str
    target: str
    # "request", "event" or "store".
    way: str
    vitals: Vitals


def edges(reader: Reader) -> list[Edge]:
    rows = reader.rows(_EDGES)
    # The rows come busiest first. A few stragglers are no caller, but a service's main source is.
    main_source = {row["target"]: row["source"] for row in reversed(rows)}
    kept = [it for it in rows if it["source"] != _UNKNOWN or main_source[it["target"]] == _UNKNOWN]
    made = [
        Edge(it["source"].replace(_UNKNOWN, OUTSIDE), it["target"], it["way"], Vitals.of(it))
        for it in compared(kept, "source", "target", "way")[:MOST_EDGES]
        # Such as the probes with which a stack starts.
        if it.now or it["source"] != OUTSIDE or it["target"] == "gateway"
    ]
    return sorted(made, key=lambda edge: (edge.source, edge.target, edge.way))
