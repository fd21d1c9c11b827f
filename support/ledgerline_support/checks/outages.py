"""The usual calls, made while a part is away and after it is back."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from ledgerline_contracts import operations

from ..books.bank import Payment, new_key
from ..client.answers import Answer
from ..client.api import Pending
from ..client.notation import require_answer
from ..errors import require
from ..experiments.timing import seconds_of
from ..stats import median
from ..text import ms
from ..world import World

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

    @classmethod
    def make(cls, world: World, circumstance: str) -> "UsualCalls":
        """All at once, so that their time-outs run side by side."""
        bank = world.bank
        plain, keyed, foreign = bank.purchases(world.account, 3)
        sent: list[tuple[str, Payment | Pending[Any]]] = [
            ("payments", bank.send(plain)),
            ("payments", bank.send(keyed, key=new_key())),
            ("foreign payments", bank.send(foreign | {"currency": "USD"})),
            *((name, world.api.send(it, id=world.account.id)) for name, it in _READS.items()),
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


def require_recovery(world: World, seconds: float) -> None:
    world.faults.restore()
    world.stack.patience.eventually(
        "recovery",
        lambda: UsualCalls.make(world, "once all is back").require_succeeded(CALL_NAMES),
        seconds,
    )


@dataclass
class Pace:
    """How long a payment usually takes, to hold later ones against."""

    usual: float
    latest: float = 0.0

    @classmethod
    def take(cls, world: World) -> "Pace":
        return cls(_median_payment(world, 3))

    def pay(self, world: World, count: int) -> None:
        self.latest = _median_payment(world, count)

    def require_within(self, extra: float) -> None:
        require(
            self.latest - self.usual < extra,
            f"a payment takes less than {ms(extra)} longer than the usual {ms(self.usual)}",
            f"a median of {ms(self.latest)}",
            "what a booking waits for between its commit and its answer",
            margin=extra / 3,
        )


def _median_payment(world: World, count: int) -> float:
    bank = world.bank
    return median(seconds_of(bank.send(it) for it in bank.purchases(world.account, count)))
