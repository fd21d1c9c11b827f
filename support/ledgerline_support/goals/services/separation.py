"""G2: whether each service lives and dies alone."""

from dataclasses import dataclass

from ledgerline_contracts import SERVICES, Service
from ledgerline_support.common.errors import Failure, require
from ledgerline_support.stack.faults import Faults
from ledgerline_support.stack.stack import Stack

Instances = dict[Service, str | Failure]


def _instances(stack: Stack) -> Instances:
    """Each service's instance id, or why it gave none."""
    found: Instances = {}
    for service in SERVICES:
        try:
            found[service] = stack.health(service).instance_id
        except Failure as failure:
            found[service] = failure
    return found


@dataclass
class Separation:
    # For each victim: the instances before, during and after its death.
    rounds: dict[Service, tuple[Instances, Instances, Instances]]

    @classmethod
    def take(cls, faults: Faults) -> "Separation":
        rounds, before = {}, _instances(faults.stack)
        for victim in SERVICES:
            faults.inflict(victim, "killed")
            during = _instances(faults.stack)
            faults.restore()
            after = _instances(faults.stack)
            rounds[victim], before = (before, during, after), after
        return cls(rounds)

    def require_only_victim_silent(self) -> None:
        look = "whether each service is a process of its own, whose /healthz calls nothing else"
        for victim, (before, during, _) in self.rounds.items():
            silent = isinstance(during[victim], Failure)
            require(silent, f"{victim} is silent once killed", "it still answers", look)
            for service, found in during.items():
                seen = found.seen if isinstance(found, Failure) else "a new instance id"
                expected = f"{service} answers as before while {victim} is dead"
                unchanged = service == victim or found == before[service]
                require(unchanged, expected, seen, look, margin=1)

    def require_new_instances(self) -> None:
        for victim, (before, _, after) in self.rounds.items():
            expected = f"{victim} has a new instance id after a restart"
            require(after[victim] != before[victim], expected, f"{before[victim]!r} again")
