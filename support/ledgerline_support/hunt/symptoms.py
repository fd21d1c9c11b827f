"""Whether a fault has shown itself. This file is a spoiler.

Each test is a count or a lower bound that the mechanism guarantees, so a busy host cannot hide it.
"""

from ledgerline_contracts import WATCHLISTS, logs
from ledgerline_support.evidence.backlog import backlog
from ledgerline_support.evidence.plans import history_plan_nodes

from .customers import BURST, HISTORY_ROWS
from .draw import Fault
from .observation import FREE_PAYMENTS, Observation

# A quarter of the time for which the batch job holds its rows.
_STALL_MS = 150


def appeared(fault: Fault, seen: Observation) -> bool:
    figure, at_least = _figure(fault, seen)
    # Where the target hides the figure, the services' word that the flags are in effect must do.
    return figure is None or figure >= at_least


def _figure(fault: Fault, seen: Observation) -> tuple[float | None, float]:
    given, payments = fault.parameters, seen.milliseconds(*FREE_PAYMENTS)
    match fault.cause.name:
        case "slow_dependency":
            return min(payments, default=0), 0.9 * given["delay_ms"]
        case "tail_latency":
            return sum(it >= 0.9 * given["delay_ms"] for it in payments), 2
        case "n_plus_one":
            return seen.category_queries, len(seen.answers("history")) * HISTORY_ROWS / 2
        case "missing_index":
            plan = history_plan_nodes(seen.stack.stores, seen.customers.long_histories[0])
            return plan.count("Seq Scan"), 1
        case "pool_starvation":
            return sum(it >= _STALL_MS for it in seen.milliseconds("account", "history")), 2
        case "lock_contention":
            return sum(it >= _STALL_MS for it in payments), 3
        case "blocking_event_loop":
            return max(seen.milliseconds("burst"), default=0), 0.8 * BURST * given["block_ms"]
        case "chatty_sanctions":
            return seen.most_lines("sanctions", logs.LOOKUP_LINE, "purchase"), len(WATCHLISTS)
        case "retry_storm":
            return seen.most_lines("sanctions", logs.LOOKUP_LINE, "outage"), 3
        case "unbounded_cache":
            return seen.risk_growth_mib, len(payments) * given["kib_per_request"] / 1024 / 2
        case "slow_consumer":
            return backlog(seen.stack.stores, "insights").total, 12
        case "cold_cache":
            return max(seen.milliseconds("foreign"), default=0), 0.9 * given["load_ms"]
        case "unhandled_exception":
            return sum(it.status == 500 for it in seen.answers("uncategorised")), 1
        case "healthcheck_cascade":
            return seen.most_lines("notifier", logs.HEALTHZ_LINE, "probe"), 1
    return not seen.failures(), True
