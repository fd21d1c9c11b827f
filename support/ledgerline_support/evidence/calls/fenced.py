"""Counts calls in telemetry, which arrives late.

After the counted request the suite makes one such call itself, as a fence. Once that has arrived
the earlier calls have too, so a count of 0 is never just a slow pipeline.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from ledgerline_contracts import Service, operations
from ledgerline_support.common.errors import Inconclusive
from ledgerline_support.evidence.telemetry.caller import Caller
from ledgerline_support.stack.stack import Stack

# The word that the call's log line holds.
Call = Literal["lookup", "healthz"]


@dataclass(frozen=True)
class Question:
    service: Service
    call: Call
    counted: Caller
    fence: Caller


@dataclass(frozen=True)
class Count:
    calls: int
    # The name by which the source knows the service, and how it was asked.
    name: str
    query: str


Answerer = Callable[[Question], Count]


class FencedCounter:
    def __init__(self, stack: Stack, answer: Answerer, services: Iterable[Service]) -> None:
        self._api, self._answer = stack.api(), answer
        self._caller = Caller()
        # In the same trace, which a back end makes searchable as a whole.
        self._fences = {service: Caller(self._caller.trace_id) for service in services}
        self._probed = False
        self._names: dict[str, Service] = {}
        self.headers: Mapping[str, str] = self._caller.headers
        self.evidence: list[str] = []

    def screenings(self) -> int:
        headers = self._fences["sanctions"].headers
        self._api.get(operations.SANCTIONS_SCREEN, body={"merchant_name": "Fence"}, headers=headers)
        return self._count("sanctions", "lookup")

    def health_checks(self, service: Service) -> int:
        # All at once, so that the back end's delay is paid once.
        for each, fence in () if self._probed else self._fences.items():
            self._api.get(operations.HEALTH[each], headers=fence.headers)
        self._probed = True
        return self._count(service, "healthz")

    def _count(self, service: Service, call: Call) -> int:
        count = self._answer(Question(service, call, self._caller, self._fences[service]))
        if (twin := self._names.setdefault(count.name, service)) != service:
            raise Inconclusive(
                f"{twin} and {service} are both called {count.name!r}, so their calls cannot be "
                "told apart. Give each service its own service.name."
            )
        if len(self._names) == 1:
            self.evidence.append(f"{count.calls} at {service}, by {count.query}")
        return count.calls
