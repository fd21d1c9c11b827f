"""The usual calls, made while a part is away and after it is back."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from ledgerline_contracts import Booking, deadlines, operations
from ledgerline_contracts.fields import CURRENCIES
from ledgerline_contracts.money import RISK_LIMIT_MINOR
from ledgerline_support.client.answers import Answer
from ledgerline_support.client.api import Pending, new_key
from ledgerline_support.client.cases import require_answer
from ledgerline_support.client.chaos import ChaosControl
from ledgerline_support.common.stats import median
from ledgerline_support.common.text import ms
from ledgerline_support.common.waiting import eventually, wait_until
from ledgerline_support.evidence.reference_data import listed_names
from ledgerline_support.goals.timed_calls import seconds_of
from ledgerline_support.oracle.bank import Bank, Payment
from ledgerline_support.oracle.books import Books
from ledgerline_support.stack.faults import Fault, Faults

from .backlogs import await_idle
from .payments import READS

CALL_NAMES = ("payments", "foreign payments", *READS)


@dataclass
class UsualCalls:
    answers: list[tuple[str, Answer[Any]]]
    circumstance: str
    judged: set[str] = field(default_factory=set)

    @classmethod
    def make(cls, bank: Bank, circumstance: str) -> "UsualCalls":
        """All at once, so that their time-outs run side by side."""
        plain, keyed, foreign = bank.purchases(bank.account, 3)
        sent: list[tuple[str, Payment | Pending[Any]]] = [
            ("payments", bank.send(plain)),
            ("payments", bank.send(keyed, key=new_key())),
            ("foreign payments", bank.send(foreign | {"currency": "USD"})),
            *((name, bank.api.send(it, id=bank.account.id)) for name, it in READS.items()),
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
        if wanted == {"all other calls"}:
            wanted = set(CALL_NAMES) - self.judged
        self.judged |= wanted
        return [answer for name, answer in self.answers if name in wanted]

    def _require(self, answer: Answer[Any], statuses: str) -> None:
        require_answer(answer, statuses, f" {self.circumstance}")


def require_recovery(bank: Bank, seconds: float = deadlines.RECOVERY) -> None:
    eventually(
        lambda: UsualCalls.make(bank, "once all is back").require_succeeded(CALL_NAMES),
        seconds,
    )


class Refusals:
    """Payments that must never get through, whatever is away or has been."""

    def __init__(self, books: Books) -> None:
        self._bank = books.bank
        self._listed = listed_names(books.stores)[1]

    @contextmanager
    def required(self, circumstance: str, *, ask_sanctions: bool = True) -> Iterator[None]:
        """Sends them beside the calls of the block, so that their time-outs run side by side."""
        bank = self._bank
        listed, large = bank.purchases(bank.account, 2)
        sent = [
            bank.send(listed | {"merchant_name": self._listed}),
            bank.send(large | {"amount_minor": RISK_LIMIT_MINOR + 1}),
        ]
        # Without Postgres ledger books nothing anyway, which would hide a check that fails open.
        body = {"merchant_name": self._listed}
        asked = bank.api.send(operations.SANCTIONS_SCREEN, body=body) if ask_sanctions else None
        yield
        for payment in sent:
            require_answer(payment.answer(), "403 or 503 or 504", f" {circumstance}")
        if asked and not (answer := asked.answer()).error and not answer.data.matched:
            raise answer.failure(f"a listed name with a match or 503 {circumstance}", "no match")


def calls_during(
    books: Books, faults: Faults, parts: list[str], fault: Fault, crowd: int = 0
) -> UsualCalls:
    """`crowd` foreign payments go first, on an account of their own."""
    bank, refusals = books.bank, Refusals(books)
    circumstance = f"with {' and '.join(parts)} {fault}"
    # Warm calls first, so that the fault meets open connections and filled caches.
    eventually(
        lambda: UsualCalls.make(bank, "before the fault").require_succeeded(CALL_NAMES),
        deadlines.RECOVERY,
    )
    foreign = bank.purchases(bank.open(), crowd) if crowd else []
    for part in parts:
        faults.inflict(part, fault)
    ahead = [bank.send(payload | {"currency": "USD"}) for payload in foreign]
    with refusals.required(circumstance, ask_sanctions="sanctions" not in parts):
        calls = UsualCalls.make(bank, circumstance)
    for payment in ahead:
        require_answer(payment.answer(), "201 or 503 or 504", f" {circumstance}")
    return calls


def outage(books: Books, faults: Faults, parts: list[str], fault: Fault, seconds: float) -> None:
    """Begins only once all has recovered, so that each outage is a new one to every service."""
    if faults.windows:
        require_recovery(books.bank)
        await_idle(books, deadlines.RECOVERY)
        change_configuration(ChaosControl(books.api), deadlines.RECOVERY)
    calls_during(books, faults, parts, fault)
    over_at = min(since for _, since in faults.present.values()) + seconds
    time.sleep(max(over_at - time.monotonic(), 0))
    faults.restore()


def change_configuration(chaos: ChaosControl, seconds: float) -> None:
    """Twice, since a service may read the key on reconnecting and never subscribe again."""
    versions: list[int] = []
    for _ in range(2):
        eventually(lambda: versions.append(chaos.put({"flags": {}}).data.version), seconds)
        chaos.await_version(versions[-1], seconds)


def hold_up_both_checks(bank: Bank, faults: Faults, seconds: float) -> Answer[Booking]:
    faults.inflict("sanctions", "frozen")
    payment = bank.send(bank.payload(bank.account))
    wait_until(payment.done, seconds)
    faults.inflict("risk", "frozen")
    faults.restore("sanctions")
    wait_until(payment.done, seconds)
    faults.restore()
    return payment.answer()


def median_payment(bank: Bank, count: int) -> float:
    """Of foreign payments, which wait for all that others do, and for fx too."""
    foreign = next(it for it in CURRENCIES if it != bank.account.currency)
    payments = [it | {"currency": foreign} for it in bank.purchases(bank.account, count)]
    return median(seconds_of(map(bank.send, payments)))
