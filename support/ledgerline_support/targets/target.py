"""What every way to get a stack offers."""

import os
import re
from collections.abc import Callable, Collection, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Protocol

from ledgerline_contracts import Service, deadlines
from ledgerline_support.stack.stack import Stack

Announce = Callable[[str], None]
# The variables that send a service's telemetry to the suite, given the address on this machine
# at which that service can reach the suite.
Exports = Callable[[Service, str], Mapping[str, str]]
# The user's variables that would lead telemetry past the suite, and are dropped with `Exports`.
OTHER_DESTINATIONS = re.compile("OTEL_EXPORTER_OTLP_((TRACES|METRICS|LOGS)_ENDPOINT|.*CERTIFICATE)")


@dataclass(frozen=True)
class Launch:
    """How a throwaway stack's services are started."""

    # Leaves the user's OTEL_ variables as they are.
    instrumented: bool = False
    # If given, whatever runs from the reference is its instrumented form.
    exports: Exports | None = None
    # Services that are not started yet.
    hold_back: Collection[str] = ()
    # How long the services have to answer at first. Only a spare copy may get less than the rules
    # give: one that waits for a lock which the first copy holds is then given up early.
    patience: float = deadlines.START
    # The services' TZ: far from UTC, so that local time cannot pass for it. None leaves it alone.
    time_zone: str | None = "Asia/Kathmandu"
    # Whether it may run for hours, so that its memory matters more than the speed of a scan.
    lasting: bool = False


class Target(Protocol):
    """A plain value, which can be sent to another process."""

    @property
    def throwaway(self) -> bool:
        """Whether each `open` gives a fresh stack of its own."""

    @property
    def copy_gib(self) -> float:
        """Memory enough for one copy. Infinite if a copy could also get in another's way."""

    def prepared(self, cleanup: ExitStack, announce: Announce) -> "Target":
        """The same target, with the work done that all of its copies share."""

    def open(self, cleanup: ExitStack, announce: Announce, launch: Launch) -> Stack:
        """Starts or attaches to a stack. Closing `cleanup` undoes that, even half done."""


def forget_libpq_variables(pattern: str = "PG.*") -> None:
    """libpq lets variables such as PGHOSTADDR and PGSERVICE fill in what an address leaves out."""
    for name in [name for name in os.environ if re.fullmatch(pattern, name)]:
        del os.environ[name]
