"""A look at the processes and sockets behind one service."""

import signal
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

Address = tuple[str, int]


@dataclass(frozen=True)
class Socket:
    """A TCP socket that listens or is connected, as one of the processes that hold it sees it."""

    pid: int
    port: int
    # None if it listens.
    remote: Address | None


class Insides(Protocol):
    # Where the service listens, as it sees that itself.
    port: int

    def environment(self) -> Mapping[str, str]: ...

    def process_count(self) -> int: ...

    def sockets(self) -> list[Socket]: ...

    def part_at(self, remote: Address) -> str | None:
        """The name of what the service finds there, or None if that is no part of this stack."""

    def send(self, pid: int, number: signal.Signals) -> None: ...
