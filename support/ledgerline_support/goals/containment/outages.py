"""The usual calls, made while a part is away and after it is back."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from ledgerline_contracts import operations
from ledgerline_support.client.answers import Answer
from ledgerline_support.client.api import Pending, new_key
from ledgerline_support.client.cases import require_answer
from ledgerline_support.common.errors import require
from ledgerline_support.common.stats import median
from ledgerline_support.common.text import ms
from ledgerline_support.common.waiting import eventually
from ledgerline_support.goals.timed_calls import seconds_of
from ledgerline_support.oracle.bank import Bank, Payment
from ledgerline_support.stack.faults import Faults

_READS: dict[str, Any] = {
    "accounts": operations.GET_ACCOUNT,
    "history": operations.HISTORY,
    "rates": operations.RATES,
    "insights": operations.INSIGHTS,
    "notifications": operations.NOTIFICATIONS,
}
CALL_NAMES = ("payments", "foreign payments", *_READS)


@dataclass
class UsualCalls:
    answers: list[tuple[str, Answer[Any]]]
    circumstance: str
    judged: set[str] = field(default_factory=set)
    # Of payments before the fault.
    pace: "Pace | None" = None

    @classmethod
    def make(cls, bank: Bank, circumstance: str) -> "UsualCalls":
        """All at once, so that their time-outs run side by side."""
        plain, keyed, foreign = bank.purchases(bank.account, 3)
        sent: list[tuple[str, Payment | Pending[Any]]] = [
            ("payments", bank.send(plain)),
            ("payments", bank.send(keyed, key=new_key())),
            ("foreign payments", bank.send(foreign | {"currency": "USD"})),
            *((name, bank.api.send(it, id=bank.account.id)) for name, it in _READS.items()),
        ]
        calls = cls([(name, call.answer()) for name, call in sent], circumstance)
        for _, answer in calls.answers:
            calls._require(answer, f"{answer.operation.status} or 503 or 504")
        return calls

    def require_failed(self, names: Iterable[str], statuses: str, seconds: float) -> None:
        for answer in self._named(names):
            self._require(answer, statuses)
            if answer.exchange.seconds > seconds:
                wanted = f"within {seconds:g} s {self.circumstance}"
                late = answer.failure(wanted, f"after {ms(answer.exchange.seconds)}", "time-outs")
                late.margin = 0.5
                raise late

    def require_succeeded(self, names: Iterable[str]) -> None:
        for answer in self._named(names):
            self._require(answer, str(answer.operation.status))

    def summary(self) -> str:
        failed = {name: it for name, it in self.answers if it.error}
        described = [
            f"{name} {it.exchange.status} in {ms(it.exchange.seconds)}"
            for name, it in failed.items()
        ]
        return f"{self.circumstance}: {', '.join(described) or 'no call failed'}"

    def _named(self, names: Iterable[str]) -> list[Answer[Any]]:
        wanted = set(names)
        self.judged |= wanted
        return [answer for name, answer in self.answers if name in wanted]

    def _require(self, answer: Answer[Any], statuses: str) -> None:
        require_answer(answer, statuses, f" {self.circumstance}")


def require_recovery(bank: Bank, faults: Faults, seconds: float) -> None:
    faults.restore()
    eventually(
        lambda: UsualCalls.make(bank, "once all is back").require_succeeded(CALL_NAMES),
        seconds,
    )


@dataclass
class Pace:
    """How long a payment usually takes, to hold later ones against."""

    usual: float
    latest: float = 0.0

    @classmethod
    def take(cls, bank: Bank) -> "Pace":
        return cls(_median_payment(bank, 3))

    def pay(self, bank: Bank, count: int) -> None:
        self.latest = _median_payment(bank, count)

    def require_within(self, extra: float) -> None:
        require(
            self.latest - self.usual < extra,
            f"a payment takes less than {ms(extra)} longer than the usual {ms(self.usual)}",
            f"a median of {ms(self.latest)}",
            "what a booking waits for between its commit and its answer",
            margin=extra / 3,
        )


def _median_payment(bank: Bank, count: int) -> float:
    return median(seconds_of(bank.send(it) for it in bank.purchases(bank.account, count)))
