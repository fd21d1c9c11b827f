"""What every source of call counts offers. Scenarios do not know which is in use."""

from collections.abc import Callable, Iterable, Mapping
from typing import Protocol

from ledgerline_contracts import Service


class CallCounter(Protocol):
    """Send one request with `headers`, then ask."""

    headers: Mapping[str, str]

    def screenings(self) -> int: ...

    def health_checks(self, service: Service) -> int: ...


# Starts counting the calls that reach these services.
CallSource = Callable[[Iterable[Service]], CallCounter]
