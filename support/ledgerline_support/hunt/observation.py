"""What the kit sees of a stack by its own means, never through the player's telemetry."""

import re
import time
from collections import Counter
from contextlib import ExitStack, suppress

from ledgerline_contracts import Service
from ledgerline_support.client.http import Exchange
from ledgerline_support.common.errors import Failure, Inconclusive, Skipped
from ledgerline_support.common.stats import percentile
from ledgerline_support.common.text import ms
from ledgerline_support.evidence.memory import resident_mib
from ledgerline_support.evidence.statements import usage_of
from ledgerline_support.observatory.periods import Period
from ledgerline_support.stack.stack import Stack

from .customers import CYCLE, Customers

FREE_PAYMENTS = ("purchase", "foreign", "deposit", "burst")
_QUIET_P95 = 0.25
_LATEST_SEND = 0.5


class Observation:
    """Making one watches the stack for some cycles. What a target cannot show is None."""

    def __init__(self, stack: Stack, customers: Customers, cycles: int) -> None:
        self.stack = stack
        self.customers = customers
        self._log_positions = {name: part.log.position for name, part in stack.parts.items()}
        memory = self._risk_memory()
        usage = None
        with suppress(Inconclusive), ExitStack() as watching:
            with suppress(Skipped):
                usage = watching.enter_context(usage_of(stack.stores, "categories"))
            began, seconds = time.monotonic(), cycles * CYCLE
            self.period = Period(time.time(), time.time() + seconds)
            time.sleep(seconds)
        self.category_queries = usage.calls if usage else None
        after = self._risk_memory()
        self.risk_growth_mib = after - memory if after and memory else None
        self._sent = [
            (it, it.answer.result()) for it in customers.sent_between(began, began + seconds)
        ]

    def answers(self, *activities: str) -> list[Exchange]:
        return [answer for sent, answer in self._sent if sent.activity in activities]

    def milliseconds(self, *activities: str) -> list[float]:
        return [answer.seconds * 1000 for answer in self.answers(*activities)]

    def most_lines(self, service: Service, line: re.Pattern[str], activity: str) -> int | None:
        """How many such lines `service` logged for one request of this activity, at most."""
        if service not in self._log_positions:
            return None
        try:
            text = self.stack.parts[service].log.text(self._log_positions[service])
        except Failure:
            return None
        lines = list(filter(line.search, text.splitlines()))
        ids = [sent.request_id for sent, _ in self._sent if sent.activity == activity]
        return max((sum(it in found for found in lines) for it in ids), default=0)

    def failures(self) -> str:
        """The answers that a clean stack does not give; empty if there were none."""
        wrong = Counter(
            answer.problem or f"status {answer.status}"
            for sent, answer in self._sent
            if answer.status not in ((503,) if sent.activity == "outage" else (200, 201))
        )
        return ", ".join(f"{count} requests got {what}" for what, count in wrong.most_common(3))

    def noise(self) -> str:
        """How it was too slow for a fault to stand out; empty if it was not."""
        calm = [it.seconds for sent, it in self._sent if sent.activity not in ("held", "burst")]
        late = max((it.started - sent.due for sent, it in self._sent), default=CYCLE)
        if late > _LATEST_SEND:
            return f"a request was sent {ms(late)} late"
        p95 = percentile(calm, 95)
        return f"the 95th percentile was {ms(p95)}" if p95 > _QUIET_P95 else ""

    def _risk_memory(self) -> float | None:
        with suppress(Skipped):
            return resident_mib(self.stack, "risk")
        return None
