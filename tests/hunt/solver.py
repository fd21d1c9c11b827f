"""Finds the faults of a round with nothing but the observatory's queries. This file is a spoiler.

Its rules rest on counts, on the shape of traces and on the fastest of many calls, since a busy
host makes some calls slow but cannot make all of them so.
"""

from ledgerline_support.common.waiting import wait_until
from ledgerline_support.observatory.remote import Remote

NOW = "FROM spans WHERE period = 'now'"
SCREENINGS = f"{NOW} AND service = 'sanctions' AND entry AND operation LIKE 'POST %'"
SCORES = f"{NOW} AND service = 'risk' AND entry AND operation LIKE 'POST %'"
STATEMENTS = f"{NOW} AND service = 'ledger' AND store = 'postgres'"

# Scores that end closer together than one takes were worked on side by side.
OVERLAPS = f"""(SELECT count_if(gap < fastest / 2) FROM (
    SELECT min(duration_ms) OVER () AS fastest, epoch(time) * 1000 + duration_ms AS ended,
        ended - lag(epoch(time) * 1000 + duration_ms)
            OVER (ORDER BY epoch(time) * 1000 + duration_ms) AS gap {SCORES}))"""


def level(metric, period):
    return f"""(SELECT max(value) FROM metrics
        WHERE service = 'ledger' AND name LIKE '{metric}' AND period = '{period}')"""


# Each query gives a row if the fault is there, and with it the trace that shows it best.
RULES = {
    ("risk", "slow_dependency"): f"""SELECT arg_max(trace_id, duration_ms) {SCORES}
        HAVING min(duration_ms) > 10 AND {OVERLAPS} >= 3""",
    ("risk", "blocking_event_loop"): f"""SELECT arg_max(trace_id, duration_ms) {SCORES}
        HAVING min(duration_ms) > 10 AND {OVERLAPS} < 3""",
    # A host's stalls differ in length, and a built-in wait does not.
    ("sanctions", "tail_latency"): f"""WITH slow AS (SELECT * {SCREENINGS} AND duration_ms > 150)
        SELECT arg_max(one.trace_id, one.duration_ms) FROM slow one JOIN slow other
            ON other.duration_ms BETWEEN one.duration_ms AND one.duration_ms * 1.25
        GROUP BY one.span_id HAVING count(DISTINCT round(epoch(other.time) * 5)) >= 3
        ORDER BY max(one.duration_ms) DESC""",
    ("ledger", "n_plus_one"): f"""SELECT trace_id {STATEMENTS}
        GROUP BY trace_id, operation HAVING count(*) >= 10""",
    ("ledger", "missing_index"): f"""SELECT arg_max(trace_id, duration_ms) {STATEMENTS}
        GROUP BY operation HAVING count(*) >= 8 AND operation ILIKE 'select%transactions%'
            AND min(duration_ms) > 4
            AND min(duration_ms) > 8 * (SELECT quantile_disc(duration_ms, 0.05) {STATEMENTS})""",
    ("ledger", "pool_starvation"): f"""SELECT arg_max(trace_id, duration_ms) {NOW}
        AND service = 'ledger' AND kind = 'internal' AND operation LIKE '%connection%'
        HAVING count_if(duration_ms > 50) >= 3
            AND {level("%connection_max", "now")} < {level("%connection_max", "before")}""",
    ("ledger", "lock_contention"): f"""SELECT arg_max(trace_id, duration_ms) {STATEMENTS}
        AND operation ILIKE '%lock%'
        AND operation NOT IN (SELECT operation FROM spans WHERE period = 'before')
        HAVING count_if(duration_ms > 50) >= 2""",
    ("gateway", "chatty_sanctions"): f"""SELECT trace_id {SCREENINGS} AND NOT failed
        GROUP BY trace_id HAVING count(*) >= 4""",
    ("gateway", "retry_storm"): f"""SELECT trace_id {SCREENINGS} AND failed
        GROUP BY trace_id HAVING count(*) >= 3""",
    ("risk", "unbounded_cache"): """SELECT NULL FROM metrics
        WHERE service = 'risk' AND name LIKE '%resident_memory%' AND period = 'now'
        HAVING regr_slope(value, epoch(time)) > 300000 AND count(DISTINCT value) >= 3""",
    ("insights", "slow_consumer"): f"""SELECT arg_max(trace_id, duration_ms) {NOW}
        AND service = 'insights' AND kind = 'consumer' HAVING min(duration_ms) > 60""",
    ("fx", "cold_cache"): f"""SELECT trace_id {NOW} AND service = 'fx' GROUP BY trace_id
        HAVING bool_or(store = 'postgres') AND bool_or(operation LIKE 'SET%')
            AND sum(if(entry, duration_ms, -duration_ms)) > 150""",
    ("ledger", "unhandled_exception"): """SELECT trace_id FROM logs
        WHERE period = 'now' AND service = 'ledger' AND level = 'error'
            AND trace_id IN (SELECT trace_id FROM spans WHERE status = 500)""",
    ("gateway", "healthcheck_cascade"): f"""SELECT trace_id {NOW} AND entry
        AND operation LIKE '%/healthz' GROUP BY trace_id HAVING count(*) >= 4""",
}


def solve(url):
    """The words for `hunt answer`, for each fault that was found."""
    observatory, found = Remote(url), []
    for (service, cause), sql in RULES.items():
        if rows := observatory.ask("query", sql=sql)["rows"]:
            found.append({"service": service, "cause": cause, "trace": rows[0][0] or ""})
            _await_all_spans(observatory, rows[0][0])
    return found or [{"service": "", "cause": "nothing", "trace": ""}]


def _await_all_spans(observatory, trace_id):
    sql = f"""WITH trace AS (FROM spans WHERE trace_id = '{trace_id}')
        FROM trace WHERE parent_id NOT IN (SELECT span_id FROM trace)"""
    wait_until(lambda: not observatory.ask("query", sql=sql)["rows"], 10, longest_pause=0.2)
