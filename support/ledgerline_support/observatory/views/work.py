"""The requests, events and jobs that services handle, and where their time goes."""

from dataclasses import dataclass

from ledgerline_support.observatory.figures import (
    CALLS,
    SHARE,
    TYPICAL,
    Change,
    Scale,
    compared,
    duration,
)
from ledgerline_support.observatory.store import Reader, Row

from .series import Line, bucket, lines
from .vitals import VITALS, Vitals

_MOST_OPERATIONS = 60
_SAMPLE = 2_000
_SPENT = Scale(duration, TYPICAL.factor, 2)


@dataclass(frozen=True)
class Scope:
    """All work, one service's, or one of its operations."""

    service: str = ""
    operation: str = ""

    def rows(self, reader: Reader, sql: str) -> list[Row]:
        """Runs `sql`, in which `IN_SCOPE` stands for the condition on spans."""
        conditions = ["entry", *(f"{name} = ${name}" for name, it in vars(self).items() if it)]
        return reader.rows(sql.replace("IN_SCOPE", " AND ".join(conditions)), **vars(self))


@dataclass(frozen=True)
class Operation:
    service: str
    name: str
    vitals: Vitals


@dataclass(frozen=True)
class Step:
    """Something that a service does while it handles a request. Figures are per request."""

    # Empty for the time that no inner span accounts for.
    operation: str
    calls: Change
    spent: Change
    errors: Change
    # A request in which this step took long.
    example: str


def operations(reader: Reader, scope: Scope) -> list[Operation]:
    rows = scope.rows(
        reader,
        f"""SELECT service, operation, period, {VITALS} FROM keyed.spans
        WHERE IN_SCOPE AND period IS NOT NULL GROUP BY service, operation, period
        ORDER BY rate DESC LIMIT {2 * _MOST_OPERATIONS}""",
    )
    found = compared(rows, "service", "operation")[:_MOST_OPERATIONS]
    made = [Operation(it["service"], it["operation"], Vitals.of(it)) for it in found]
    return sorted(made, key=lambda it: (it.service, it.name))


def vitals(reader: Reader, scope: Scope) -> Vitals | None:
    rows = scope.rows(
        reader,
        f"""SELECT period, {VITALS} FROM keyed.spans WHERE IN_SCOPE AND period IS NOT NULL
        GROUP BY period""",
    )
    return next(map(Vitals.of, compared(rows)), None)


def over_time(reader: Reader, scope: Scope) -> tuple[list[Line], list[Line]]:
    """The lines of the latency plot, and those of the rate plot."""
    whole = reader.periods.whole
    moment, seconds, within = bucket(whole)
    rows = scope.rows(
        reader,
        f"""SELECT moment, requests, failed, latency[1] AS p50, latency[2] AS p95, latency[3] AS p99
        FROM (
            SELECT {moment} AS moment, count(*) / {seconds} AS requests,
                count_if(failed) / {seconds} AS failed,
                quantile_disc(duration_ms, [0.5, 0.95, 0.99]) AS latency
            FROM keyed.spans WHERE IN_SCOPE AND {within} GROUP BY moment
        ) ORDER BY moment""",
    )
    return lines(rows, ["p50", "p95", "p99"]), lines(rows, ["requests", "failed"], zeros=whole)


def steps(reader: Reader, scope: Scope) -> list[Step]:
    """From an even sample of the requests, if they are many. What rose comes first."""
    rows = scope.rows(
        reader,
        f"""WITH requests AS MATERIALIZED (
            SELECT period, unnest(min_by(
                {{'trace': trace_key, 'span': span_key, 'ms': duration_ms}}, trace_key, {_SAMPLE}
            ), recursive := true)
            FROM keyed.spans WHERE IN_SCOPE AND period IS NOT NULL GROUP BY period
        ), inner_spans AS MATERIALIZED (
            SELECT traces.period, trace_key, caller_key, operation, duration_ms, failed
            FROM keyed.spans JOIN (SELECT DISTINCT period, trace FROM requests) traces
                ON trace = trace_key
            WHERE service = $service AND NOT entry
        ), parts AS (
            SELECT period, trace_key, operation, duration_ms, failed FROM inner_spans
            UNION ALL
            SELECT requests.period, trace, '', greatest(ms - coalesce(sum(duration_ms), 0), 0), NULL
            FROM requests LEFT JOIN inner_spans ON caller_key = span
            GROUP BY requests.period, trace, span, ms
        ), per_trace AS (
            SELECT period, operation, trace_key, count(*) AS calls, sum(duration_ms) AS ms,
                count_if(failed) AS failures
            FROM parts GROUP BY ALL
        )
        SELECT period, operation, sum(calls) / total AS calls, sum(ms) / total AS spent,
            coalesce(sum(failures), 0) / sum(calls) AS errors, arg_max(trace_key, ms) AS example
        FROM per_trace JOIN (SELECT period, count(*) AS total FROM requests GROUP BY period)
            USING (period)
        GROUP BY period, operation, total ORDER BY period DESC, spent DESC LIMIT 200""",
    )
    found = compared(rows, "operation")[:20]
    ids = _trace_ids(reader, [int(it["example"]) for it in found])
    made = [
        Step(
            it["operation"],
            it.count("calls", CALLS),
            it.count("spent", _SPENT),
            it.change("errors", SHARE),
            ids[int(it["example"])],
        )
        for it in found
    ]
    return sorted(made, key=lambda it: not (it.calls.stands_out or it.spent.stands_out))


def traces(reader: Reader, scope: Scope) -> dict[str, list[Row]]:
    """The slowest and the latest failed requests of now, and a middling one of each period."""
    middle = (
        "abs(duration_ms - (SELECT median(duration_ms) FROM keyed.spans WHERE IN_SCOPE AND {}))"
    )
    choices = {
        "slowest": ("period = 'now'", "-duration_ms", 8),
        "failed": ("period = 'now' AND failed", "-epoch(time)", 8),
        "now": ("period = 'now'", middle.format("period = 'now'"), 1),
        "before": ("period = 'before'", middle.format("period = 'before'"), 1),
    }
    chosen = " UNION ALL ".join(
        f"""(SELECT '{name}' AS list, span_key, {rank} AS rank FROM keyed.spans
        WHERE IN_SCOPE AND {condition} ORDER BY rank LIMIT {most})"""
        for name, (condition, rank, most) in choices.items()
    )
    rows = scope.rows(
        reader,
        f"""SELECT DISTINCT list, rank, epoch(time) AS time, trace_id, operation, duration_ms,
            status
        FROM keyed.spans JOIN ({chosen}) USING (span_key) ORDER BY rank""",
    )
    return {name: [row for row in rows if row["list"] == name] for name in choices}


def _trace_ids(reader: Reader, keys: list[int]) -> dict[int, str]:
    rows = reader.rows(
        """SELECT DISTINCT trace_key, trace_id FROM keyed.spans
        WHERE trace_key IN (SELECT unnest($keys::UBIGINT[]))""",
        keys=keys,
    )
    return {row["trace_key"]: row["trace_id"] for row in rows}
