"""What every source of call counts offers. Scenarios do not know which is in use."""

from collections.abc import Callable, Iterable, Mapping
from typing import Protocol

from ledgerline_contracts import Service


class CallCounter(Protocol):
    """Send one request with `headers`, then ask."""

    headers: Mapping[str, str]
    # It adds the queries that it asks to this list.
    evidence: list[str]

    def screenings(self) -> int: ...

    def health_checks(self, service: Service) -> int: ...


# Starts counting the calls that reach these services.
CallSource = Callable[[Iterable[Service]], CallCounter]


def noting(source: CallSource, evidence: list[str]) -> CallSource:
    """The same source, with its queries written to a scenario's evidence."""

    def start(services: Iterable[Service]) -> CallCounter:
        counter = source(services)
        counter.evidence = evidence
        return counter

    return start
