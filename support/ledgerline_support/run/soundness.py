"""Sees to it that each scenario leaves seven services running, or that the rest fail at once."""

from collections import Counter

from ledgerline_contracts import SERVICES, Service, operations
from ledgerline_support.common.errors import CannotRun, Failure
from ledgerline_support.stack.parts import STORES, last_words
from ledgerline_support.stack.stack import Stack

_MOST_REVIVALS = 3


class Upkeep:
    def __init__(self, stack: Stack) -> None:
        self._stack = stack
        self._revivals: Counter[str] = Counter()
        self._instances = {service: stack.health(service).instance_id for service in SERVICES}
        # Set once the stack is beyond repair.
        self.wreck: Failure | None = None

    def inspect(self, restarted: set[str]) -> None:
        """Fails if a service has died, hangs, floods its log or was restarted by another hand."""
        api = self._stack.api()
        asked = {service: api.send(operations.HEALTH[service]) for service in SERVICES}
        troubles: list[Failure] = []
        for service, pending in asked.items():
            try:
                instance = pending.answer().data.instance_id
            except Failure as failure:
                troubles.append(self._revive(service, failure))
                continue
            if instance != self._instances[service] and service not in restarted:
                troubles.append(Failure(f"{service} keeps running", "a new instance id"))
            self._instances[service] = instance
        for part in self._stack.parts.values():
            try:
                part.log.require_no_flood()
            except Failure as flood:
                troubles.append(flood)
        if troubles:
            raise troubles[0]

    def _revive(self, service: Service, failure: Failure) -> Failure:
        part = self._stack.parts.get(service)
        if part and (code := part.exit_code()) is not None:
            failure = Failure(f"{service} keeps running", last_words(part, f"exited with {code}"))
        self._revivals[service] += 1
        try:
            if self._revivals[service] > _MOST_REVIVALS:
                raise failure
            if part:
                part.kill()
                dead = [it for it in STORES if self._stack.parts[it].exit_code() is not None]
                self._stack.start(dead)
                self._stack.start([service])
            self._instances[service] = self._stack.health(service).instance_id
        except (CannotRun, Failure):
            self.wreck = Failure(failure.expected, f"{failure.seen} (in an earlier scenario)")
        return failure
