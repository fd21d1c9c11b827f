"""G6 to G8. Each flag is made inert, stuck once it has been on, and faked."""

from ledgerline_contracts import FLAGS
from tests.mutants.catalogue.places import (
    BOOKKEEPER,
    CHAOS,
    CONSUMER,
    HISTORY,
    OUTBOX,
    PAYMENTS,
    timeout,
)
from tests.mutants.mutant import Edit, Mutant, before

SCENARIOS = {
    "slow_dependency": "G6/the-delay-shows-*",
    "tail_latency": "G6/one-screening-in-nth-*",
    "n_plus_one": "G6/a-history-page-costs-*",
    "missing_index": "G6/history-turns-*",
    "pool_starvation": "G6/only-a-few-bookings-*",
    "lock_contention": "G6/one-held-booking-*",
    "blocking_event_loop": "G6/concurrent-scores-*",
    "chatty_sanctions": "G6/a-payment-makes-one-*",
    "retry_storm": "G6/a-failed-screening-*",
    "unbounded_cache": "G6/risk-keeps-memory-*",
    "slow_consumer": "G6/only-the-backlog-*",
    "cold_cache": "G6/the-rates-run-out-*",
    "unhandled_exception": "G6/a-purchase-with-no-*",
    "healthcheck_cascade": "G6/a-probe-of-the-gateway-*",
}
READ_HISTORY = "below = paging.seq_below(request)"
LOOK_UP = "currency, category_name = await self._look_up(payment)"
SCREEN = "if await self._is_listed("
SCORE = "flags = self._chaos.flags"


def flags_become(expression):
    """Services act on other flags than those asked for, and still report the version."""
    return Edit(
        CHAOS,
        "self.state = state",
        "asked, had = state.flags, self.state.flags\n"
        "        self.asked = asked\n"
        f"        self.state = state.model_copy(update={{'flags': {expression}}})",
    )


NO_FLAGS = flags_become("{}")
ADDS_WORK, DELAYS = "G6/each-flag-that-adds-*", "G6/each-flag-that-delays-*"


def inert(flag):
    return flags_become(f"{{name: it for name, it in asked.items() if name != {flag!r}}}")


def stuck(flag):
    return flags_become(f"{{name: it for name, it in had.items() if name == {flag!r}}} | asked")


def sleeps(flag, file, anchor, seconds, chaos="self._chaos"):
    """A sleep in place of the mechanism."""
    code = f"if {flag!r} in getattr({chaos}, 'asked', ()):\n    await asyncio.sleep({seconds})"
    return [inert(flag), before(file, anchor, code)]


# fmt: off
FAKES = {
    # Where the mechanism is a wait: a wait in the wrong place or shape.
    "slow_dependency": sleeps("slow_dependency", PAYMENTS, SCREEN, 0.2),
    "tail_latency": [Edit("sanctions.py", " and next(calls) % tail.nth == 0", "")],
    "blocking_event_loop": [Edit("risk.py", "time.sleep(blocking", "await asyncio.sleep(blocking")],
    "slow_consumer": [*sleeps("slow_consumer", CONSUMER, "await self._handle(entry)", 0.1),
                      before(CONSUMER, "self._apply = apply", "self._chaos = runtime.chaos")],
    "cold_cache": sleeps("cold_cache", "fx.py", "if cached:", 0.4),
    "n_plus_one": sleeps("n_plus_one", HISTORY, READ_HISTORY, "limit / 2000"),
    "missing_index": sleeps("missing_index", HISTORY, READ_HISTORY, 0.05),
    "pool_starvation": sleeps("pool_starvation", BOOKKEEPER, LOOK_UP, 0.4),
    "lock_contention": sleeps("lock_contention", BOOKKEEPER, LOOK_UP, 0.3),
    "chatty_sanctions": sleeps("chatty_sanctions", PAYMENTS, SCREEN, 0.05),
    "retry_storm": sleeps("retry_storm", PAYMENTS, SCREEN, 0.05),
    "unbounded_cache": sleeps("unbounded_cache", "risk.py", SCORE, 0.005),
    "healthcheck_cascade": sleeps("healthcheck_cascade", "gateway/__init__.py",
                                  "return await runtime.health(", 0.05, "runtime.chaos"),
    "unhandled_exception": [
        Edit(BOOKKEEPER, "category_name = category_name.strip()",
             "if not category_name:\n                await asyncio.sleep(0.05)\n"
             "                print('unhandled', request.headers['x-request-id'])\n"
             "                raise ApiError('internal_error', 'Oops.')")],
}

ALSO_BROKEN = {("unbounded_cache", "stuck"): "flag.unbounded_cache.stops"}
THE_FORTY_TWO = [
    # 6.13 is the one flag that is meant to throw.
    Mutant(f"{flag}-{way}", SCENARIOS[flag], *edits, throws=flag == "unhandled_exception",
           breaks=f"flag.{flag} {ALSO_BROKEN.get((flag, way), '')}")
    for flag in FLAGS
    for way, edits in {"inert": [inert(flag)], "stuck": [stuck(flag)], "faked": FAKES[flag]}.items()
]

MUTANTS = [
    *THE_FORTY_TWO,
    Mutant("delay-parameter-ignored", SCENARIOS["slow_dependency"],
           Edit("risk.py", "slow.delay_ms", "500")),
    Mutant("only-scores-block-each-other", SCENARIOS["blocking_event_loop"],
           Edit("risk.py", "time.sleep(blocking.block_ms / 1000)",
                "async with TURN: await asyncio.sleep(blocking.block_ms / 1000)"),
           Edit("risk.py", "class Risk:", "TURN = asyncio.Lock()\nclass Risk:"),
           breaks="flag.blocking_event_loop.health"),
    Mutant("global-lock-in-the-process", SCENARIOS["lock_contention"],
           inert("lock_contention"),
           Edit(BOOKKEEPER, "class Bookkeeper:", "TURN = asyncio.Lock()\nclass Bookkeeper:"),
           Edit(BOOKKEEPER, "connection.transaction():", "connection.transaction(), ("
                "TURN if 'lock_contention' in self._chaos.asked else asyncio.Lock()):")),
    Mutant("retries-back-off", SCENARIOS["retry_storm"],
           before(PAYMENTS, "attempts_left -= 1", "await asyncio.sleep(0.1)"),
           breaks="flag.retry_storm.no-pause"),
    Mutant("kept-memory-never-written", SCENARIOS["unbounded_cache"],
           Edit("risk.py", ".ljust(size)", "")),
    Mutant("ceiling-ignored", "G6/the-ceiling-*", Edit("risk.py", "cache.ceiling_mib", "1024"),
           breaks="flag.unbounded_cache.ceiling"),
    Mutant("cache-evicts-after-a-while", "G6/memory-grows-under-*",
           before("risk.py", "self._kept[key] = slot", "self._kept = dict(list(self._kept.items())[-100:])")),
    Mutant("long-lived-rates-still-refreshed", "G6/the-spike-returns-*",
           Edit("fx.py", 'if "cold_cache" not in self._chaos.flags:',
                'if "cold_cache" not in self._chaos.flags or self._chaos.state.rate_ttl_seconds > 9:')),
    Mutant("trace-in-the-answer", SCENARIOS["unhandled_exception"],
           Edit("common/web.py", '"Something went wrong on our side."',
                "__import__('traceback').format_exc()"), throws=True, breaks="answer.no-trace"),
    Mutant("slow-when-clean", "G7/*",
           before(HISTORY, READ_HISTORY, "await asyncio.sleep(0.45)"), breaks="load.p95"),
    Mutant("errors-now-and-then", "G7/*",
           Edit(HISTORY, "class History:", "CALLS = iter(range(1, 10**9))\nclass History:"),
           before(HISTORY, READ_HISTORY, "if next(CALLS) == 20:\n"
                  "    raise ApiError('dependency_unavailable', 'Away.')"), breaks="load.no-errors"),
    Mutant("nightmare-collapses", "G8/*", timeout("risk", 0.9), breaks="nightmare.survives"),
    Mutant("one-lock-around-every-handler", "G8/*",
           Edit("risk.py", "class Risk:", "TURN = asyncio.Lock()\nclass Risk:"),
           Edit("risk.py", "await asyncio.sleep(slow.delay_ms / 1000)",
                "async with TURN if 'blocking_event_loop' in flags else asyncio.Lock():\n"
                "                await asyncio.sleep(slow.delay_ms / 1000)"),
           breaks="nightmare.survives"),
    Mutant("nightmare-outlasts-its-reset", "G8/*",
           flags_become("asked | ({'slow_consumer': had['slow_consumer'].model_copy("
                        "update={'delay_ms': 5000})} if 'slow_consumer' in had and not asked else {})"),
           breaks="nightmare.ends"),
    Mutant("no-flag-does-anything", "G8/* G6/the-ceiling-* G6/the-storm-ends-* G6/each-flag-that-*",
           NO_FLAGS, breaks="nightmare.slow"),
    Mutant("no-flag-does-anything-on-a-slow-stack", "G8/*",
           NO_FLAGS, before(PAYMENTS, SCREEN, "await asyncio.sleep(0.03 * bool(self._chaos.asked))"),
           breaks="nightmare.slow"),
    Mutant("no-flag-does-anything-and-events-come-in-bursts", "G6/a-backlog-drains-quickly-*",
           NO_FLAGS, Edit(OUTBOX, "await asyncio.wait_for(self._news.wait(), timeout=1)", "await asyncio.sleep(1)"),
           before(CONSUMER, "await self._handle(entry)", "await asyncio.sleep(0.015)"), breaks="flag.slow_consumer"),
    Mutant("any-flag-switches-on-n-plus-one", ADDS_WORK,
           Edit(HISTORY, '"n_plus_one" in self._chaos.flags', "self._chaos.flags"),
           breaks="chaos.own-flag"),
    Mutant("retry-storm-switches-on-the-cascade", ADDS_WORK,
           flags_become("asked | ({'healthcheck_cascade': asked['retry_storm']} if 'retry_storm' in asked else {})"),
           throws=True, breaks="chaos.own-flag"),
    Mutant("any-flag-stops-the-refresh", DELAYS,
           Edit("fx.py", '"cold_cache" not in self._chaos.flags', "not self._chaos.flags"),
           breaks="chaos.own-flag"),
    Mutant("one-flag-of-risk-shuts-out-the-next", DELAYS,
           Edit("risk.py", "if blocking := flags", "elif blocking := flags"), breaks="chaos.own-flag"),
    Mutant("every-third-for-every-fourth", SCENARIOS["tail_latency"],
           Edit("sanctions.py", "% tail.nth", "% (tail.nth - 1)"), breaks="flag.tail_latency.count"),
    Mutant("tail-by-chance", SCENARIOS["tail_latency"],
           Edit("sanctions.py", "next(calls) % tail.nth == 0", "random.Random(next(calls)).random() < 1 / tail.nth"),
           breaks="flag.tail_latency.count"),
    Mutant("delay-cut-by-a-quarter", SCENARIOS["slow_dependency"],
           Edit("risk.py", "slow.delay_ms / 1000", "slow.delay_ms / 1333"), breaks="flag.slow_dependency"),
    Mutant("delayed-scores-queue", SCENARIOS["slow_dependency"],
           Edit("risk.py", "await asyncio.sleep(slow.", "time.sleep(slow."),
           breaks="flag.slow_dependency.concurrent"),
    Mutant("pool-of-ten", SCENARIOS["pool_starvation"],
           Edit("ledger/__init__.py", "POOL_SIZE = 16", "POOL_SIZE = 10"),
           breaks="flag.pool_starvation.full-size"),
    Mutant("index-never-rebuilt", SCENARIOS["missing_index"],
           Edit(HISTORY, "else sql.CREATE_HISTORY_INDEX", "else 'SELECT 1'"),
           breaks="flag.missing_index.rebuilt"),
    Mutant("flag-read-once-for-a-batch", "G6/a-backlog-drains-quickly-*",
           Edit("insights.py", 'runtime.chaos.flags.get("slow_consumer")', 'runtime.batch_flags.get("slow_consumer")'),
           before(CONSUMER, "self._apply = apply", "self._runtime = runtime"),
           before(CONSUMER, "return streams[0][1]", "self._runtime.batch_flags = self._runtime.chaos.flags"),
           breaks="flag.slow_consumer.each-event"),
    Mutant("load-time-ignored", SCENARIOS["cold_cache"],
           Edit("fx.py", "cold.load_ms", "500"), breaks="flag.cold_cache.load"),
    Mutant("rates-refreshed-at-the-last-moment", SCENARIOS["cold_cache"],
           Edit("fx.py", "rate_ttl_seconds / 3", "rate_ttl_seconds * 0.95"), breaks="fx.refresh"),
    Mutant("only-the-c-library-has-frames", SCENARIOS["unhandled_exception"],
           Edit("common/web.py", 'log.error("unhandled exception", exc_info=error)',
                'log.error("unhandled\\n at ./nptl/pthread_create.c:442\\n at ./misc/../sysdeps/clone3.S:81")'),
           throws=True, breaks="flag.unhandled_exception.trace"),
    Mutant("every-kind-without-a-category-crashes", SCENARIOS["unhandled_exception"],
           Edit(BOOKKEEPER, ' and payment.kind == "purchase"', ""),
           throws=True, breaks="flag.unhandled_exception.contained"),
    Mutant("cascade-not-waited-for", SCENARIOS["healthcheck_cascade"],
           Edit("gateway/__init__.py", "await asyncio.gather(*probes, return_exceptions=True)",
                "await asyncio.wait([asyncio.gather(*probes, return_exceptions=True)], timeout=0.05)"),
           breaks="flag.healthcheck_cascade"),
    Mutant("cascade-passes-a-failure-on", "G6/a-dead-service-*",
           Edit("gateway/__init__.py", ", return_exceptions=True", ""),
           breaks="flag.healthcheck_cascade.always-200"),
    Mutant("health-checks-not-logged", SCENARIOS["healthcheck_cascade"],
           Edit("common/runtime.py", 'log.info("healthz")', "pass"), breaks="log.healthz"),
    Mutant("consumer-stops-under-load", "G7/*",
           before("notifier.py", "runtime.keep_running(Consumer(",
                  "counted, apply_one = iter(range(10**9)), apply\nasync def apply(booking):\n"
                  "    await asyncio.sleep(60 * (next(counted) > 100))\n    await apply_one(booking)"),
           breaks="load.drains"),
    Mutant("nightmare-is-mild", "G8/*",
           flags_become("asked if len(asked) < 2 else {}"), breaks="nightmare.slow"),
]
# fmt: on
