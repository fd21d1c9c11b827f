"""G6 to G8 on stacks that are faster, slower or built otherwise than the reference."""

from tests.mutants.catalogue.pathologies import ADDS_WORK, DELAYS, SCENARIOS
from tests.mutants.catalogue.places import HISTORY, WEB
from tests.mutants.mutant import Edit, Variation, before

EVERY_FLAG = " ".join(SCENARIOS.values())
SLOW_START = 'if service == "risk":\n    time.sleep(12)'

# fmt: off
VARIATIONS = [
    Variation("thirty-milliseconds-in-each-hop", f"{EVERY_FLAG} {ADDS_WORK} {DELAYS} G7/* G8/*",
              before(WEB, "await self._app(scope, receive, send)", "await asyncio.sleep(0.03)")),
    Variation("pages-take-as-long-whatever-they-read", f"{SCENARIOS['n_plus_one']} {SCENARIOS['missing_index']}",
              before(HISTORY, "below = paging.seq_below(request)", "pace = asyncio.create_task(asyncio.sleep(0.06))"),
              before(HISTORY, "return paging.page(bookings", "await pace")),
    Variation("json-logs-with-their-traces", f"{SCENARIOS['unhandled_exception']} {SCENARIOS['chatty_sanctions']}"
              f" {SCENARIOS['retry_storm']} {SCENARIOS['healthcheck_cascade']}",
              before("common/logs.py", "return [handler]",
                     "plain = handler.format\n"
                     "handler.format = lambda record: json.dumps({'message': plain(record)})"),
              options=["--instrumented"]),
    Variation("blocking-by-a-lock-that-every-request-passes", f"{SCENARIOS['blocking_event_loop']} {DELAYS} G8/*",
              Edit(WEB, "class RequestIdMiddleware:", "GATE = asyncio.Lock()\nclass RequestIdMiddleware:"),
              before(WEB, "await self._app(scope, receive, send)", "async with GATE:\n    pass"),
              Edit("risk.py", "time.sleep(blocking.block_ms / 1000)",
                   "from .common.web import GATE\n            async with GATE:\n"
                   "                await asyncio.sleep(blocking.block_ms / 1000)")),
    Variation("kept-memory-stays-until-a-restart", f"G6/risk-keeps-memory-* G6/the-ceiling-* {ADDS_WORK}",
              Edit("risk.py", "self._scores.clear()", "pass")),
    Variation("idle-for-twelve-seconds-before-listening", "G1/risk-scores-*",
              before("common/server.py", "start_logging()", SLOW_START)),
]
# fmt: on
