"""Whether a stack is still as the next scenario expects to find it."""

from collections.abc import Callable, Collection
from functools import partial

from ledgerline_contracts import SERVICES, Service, operations, preset
from ledgerline_contracts.services import CONSUMERS
from ledgerline_support.client.chaos import ChaosControl
from ledgerline_support.common.errors import Failure, require
from ledgerline_support.common.waiting import eventually
from ledgerline_support.evidence.backlog import backlog
from ledgerline_support.goals.invariants import require_invariants
from ledgerline_support.oracle.bank import Bank
from ledgerline_support.stack.connections import STORE_ERRORS
from ledgerline_support.stack.parts import last_words
from ledgerline_support.stack.stack import Stack

PAYMENTS = "payments"
# Less than the rules give. No verdict rests on it: a miss only gets the stack replaced.
_GLANCE = 1


class Baseline:
    """The seven processes and the rules that are always true, as last seen."""

    def __init__(self, stack: Stack, excused: Collection[str]) -> None:
        self._excused = excused
        self._stack = stack
        self._ids = {service: stack.health(service).instance_id for service in SERVICES}
        # This first look only takes stock.
        require_invariants(stack)

    def require_invariants(self) -> None:
        require_invariants(self._stack, self._excused)

    def require_same_processes(self, restarted: Collection[str]) -> None:
        """Fails if a service has died, hangs, floods its log or was restarted by another hand."""
        api = self._stack.api()
        asked = {service: api.send(operations.HEALTH[service]) for service in SERVICES}
        for service, pending in asked.items():
            try:
                instance = pending.answer().data.instance_id
            except Failure as failure:
                raise death_of(self._stack, service) or failure from None
            known, self._ids[service] = self._ids[service], instance
            unchanged = instance == known or service in restarted
            require(unchanged, f"{service} keeps running", "a new instance id")
        for part in self._stack.parts.values():
            part.log.require_no_flood()


def death_of(stack: Stack, service: Service) -> Failure | None:
    part = stack.parts.get(service)
    if part and (code := part.exit_code()) is not None:
        return Failure(f"{service} keeps running", last_words(part, f"exited with {code}"))
    return None


def troubles(stack: Stack, ignored: Collection[str] = ()) -> dict[str, Exception]:
    """What does not work just now, by name."""
    found: dict[str, Exception] = {}
    for name, check in _checks(stack).items():
        try:
            if name not in ignored:
                check()
        except (Failure, *STORE_ERRORS) as error:
            found[name] = error
    return found


def _checks(stack: Stack) -> dict[str, Callable[[], object]]:
    bank, chaos = Bank(stack.api()), ChaosControl(stack.api())

    def drained(group: str) -> None:
        require(not backlog(stack.stores, group).total, f"{group} has no backlog", "it has")

    def converts() -> None:
        for account in bank.accounts:
            bank.book(bank.payload(account, currency="USD"))

    def reads() -> None:
        for account in bank.accounts:
            bank.api.get(operations.INSIGHTS, id=account.id)
            bank.api.get(operations.NOTIFICATIONS, id=account.id)

    def follows_chaos() -> None:
        chaos.await_version(chaos.put(preset("clean").model_dump()).data.version, _GLANCE)

    return {
        **{group: partial(eventually, partial(drained, group), _GLANCE) for group in CONSUMERS},
        "chaos": follows_chaos,
        PAYMENTS: bank.open,
        "conversion": converts,
        "reads": reads,
    }
