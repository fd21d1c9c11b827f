"""G6 to G8. Each flag is made inert, stuck once it has been on, and faked."""

from ledgerline_contracts import FLAGS
from tests.mutants.catalogue.places import BOOKKEEPER, CHAOS, CONSUMER, HISTORY, PAYMENTS, timeout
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

THE_FORTY_TWO = [
    # 6.13 is the one flag that is meant to throw.
    Mutant(f"{flag}-{way}", SCENARIOS[flag], *edits, throws=flag == "unhandled_exception")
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
           Edit("risk.py", "class Risk:", "TURN = asyncio.Lock()\nclass Risk:")),
    Mutant("global-lock-in-the-process", SCENARIOS["lock_contention"],
           inert("lock_contention"),
           Edit(BOOKKEEPER, "class Bookkeeper:", "TURN = asyncio.Lock()\nclass Bookkeeper:"),
           Edit(BOOKKEEPER, "connection.transaction():", "connection.transaction(), ("
                "TURN if 'lock_contention' in self._chaos.asked else asyncio.Lock()):")),
    Mutant("retries-back-off", SCENARIOS["retry_storm"],
           before(PAYMENTS, "attempts_left -= 1", "await asyncio.sleep(0.1)")),
    Mutant("kept-memory-never-written", SCENARIOS["unbounded_cache"],
           Edit("risk.py", ".ljust(size)", "")),
    Mutant("ceiling-ignored", "G6/the-ceiling-*", Edit("risk.py", "cache.ceiling_mib", "1024")),
    Mutant("cache-evicts-after-a-while", "G6/memory-grows-under-*",
           before("risk.py", "self._kept[key] = slot", "self._kept = dict(list(self._kept.items())[-100:])")),
    Mutant("long-lived-rates-still-refreshed", "G6/the-spike-returns-*",
           Edit("fx.py", 'if "cold_cache" not in self._chaos.flags:',
                'if "cold_cache" not in self._chaos.flags or self._chaos.state.rate_ttl_seconds > 9:')),
    Mutant("trace-in-the-answer", SCENARIOS["unhandled_exception"],
           Edit("common/web.py", '"Something went wrong on our side."',
                "__import__('traceback').format_exc()"), throws=True),
    Mutant("slow-when-clean", "G7/*",
           before(HISTORY, READ_HISTORY, "await asyncio.sleep(0.45)")),
    Mutant("errors-now-and-then", "G7/*",
           Edit(HISTORY, "class History:", "CALLS = iter(range(1, 10**9))\nclass History:"),
           before(HISTORY, READ_HISTORY, "if next(CALLS) == 20:\n"
                  "    raise ApiError('dependency_unavailable', 'Away.')")),
    Mutant("nightmare-collapses", "G8/*", timeout("risk", 0.9)),
    Mutant("nightmare-is-mild", "G8/*",
           flags_become("asked if len(asked) < 2 else {}"),
           # A floor under every latency, so that noise cannot double the p95.
           before(PAYMENTS, SCREEN, "await asyncio.sleep(0.3)")),
]
# fmt: on
