"""G2: whether each service lives, dies and starts alone."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ledgerline_contracts import SERVICES, Service, deadlines, operations
from ledgerline_support.client.api import Pending
from ledgerline_support.common.errors import Failure, require
from ledgerline_support.common.waiting import eventually
from ledgerline_support.goals.timed_calls import send_score, send_screening
from ledgerline_support.oracle.bank import Bank, Payment
from ledgerline_support.stack.faults import Faults
from ledgerline_support.stack.stack import Stack

Instances = dict[Service, str | Failure]

# Callers come before what they call, so that each finds all that it needs dead.
_STARTS: tuple[Service, ...] = (
    "gateway",
    "ledger",
    "insights",
    "notifier",
    "sanctions",
    "risk",
    "fx",
)
# A frozen process never answers, so a short wait for it blames nobody wrongly.
_SILENCE_SECONDS = 0.05


def _instance(stack: Stack, service: Service, timeout: float = deadlines.ANSWER) -> str | Failure:
    """The service's instance id, or why it gave none."""
    try:
        return stack.health(service, timeout).instance_id
    except Failure as failure:
        return failure


def _instances(stack: Stack) -> Instances:
    return {service: _instance(stack, service) for service in SERVICES}


@dataclass
class Separation:
    before: Instances
    # For each victim: the instances while it was frozen.
    rounds: dict[Service, Instances]

    @classmethod
    def take(cls, faults: Faults) -> "Separation":
        separation = cls(_instances(faults.stack), {})
        for victim in SERVICES:
            faults.inflict(victim, "frozen")
            others = {it: _instance(faults.stack, it) for it in SERVICES if it != victim}
            own = _instance(faults.stack, victim, _SILENCE_SECONDS)
            separation.rounds[victim] = others | {victim: own}
            faults.restore()
        return separation

    def require_only_victim_silent(self) -> None:
        look = "whether each service is a process of its own, whose /healthz calls nothing else"
        for victim, during in self.rounds.items():
            silent = isinstance(during[victim], Failure)
            require(silent, f"{victim} is silent once frozen", "it still answers", look)
            for service, found in during.items():
                seen = found.seen if isinstance(found, Failure) else "a new instance id"
                expected = f"{service} answers as before while {victim} is frozen"
                unchanged = service == victim or found == self.before[service]
                require(unchanged, expected, seen, look, margin=deadlines.ANSWER / 2)


@dataclass
class LoneStarts:
    before: Instances
    after: Instances
    failures: list[Failure]

    @classmethod
    def take(cls, bank: Bank, faults: Faults) -> "LoneStarts":
        """Those that have started are frozen, which spares each a second start."""
        starts = cls(_instances(faults.stack), {}, [])
        for service in SERVICES:
            faults.inflict(service, "killed")
        for service in _STARTS:
            try:
                faults.restore(service)
                starts.after[service] = _instance(faults.stack, service)
                _await_work(bank, service)
            except Failure as failure:
                starts.failures.append(failure)
                break
            faults.inflict(service, "frozen")
        faults.restore()
        return starts

    def require_all_served(self) -> None:
        if self.failures:
            self.failures[0].look = "whether it waits for another service at its start"
            raise self.failures[0]

    def require_new_instances(self) -> None:
        for service, instance in self.after.items():
            expected = f"{service} has a new instance id after a restart"
            require(instance != self.before[service], expected, f"{instance!r} again")


def _await_work(bank: Bank, service: Service) -> None:
    """A call that needs no other service."""
    api, account = bank.api, bank.account
    calls: dict[Service, Callable[[], Pending[Any] | Payment]] = {
        "gateway": lambda: api.send(operations.GET_CHAOS),
        "ledger": lambda: bank.send(bank.purchases(account, 1)[0], operations.LEDGER_PAY),
        "insights": lambda: api.send(operations.INSIGHTS_READ, id=account.id),
        "notifier": lambda: api.send(operations.NOTIFIER_READ, id=account.id),
        "sanctions": lambda: send_screening(api),
        "risk": lambda: send_score(api),
        "fx": lambda: api.send(operations.FX_RATES),
    }
    eventually(lambda: calls[service]().answer().require_success(), deadlines.RECOVERY)
