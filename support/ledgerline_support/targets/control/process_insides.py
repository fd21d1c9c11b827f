"""The insides of a service that is a tree of processes on this machine."""

import os
import signal
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass

import psutil

from ledgerline_support.stack.insides import Address, Socket
from ledgerline_support.stack.ports import is_loopback

from .processes import Process


@dataclass
class ProcessInsides:
    process: Process
    port: int
    # The parts of the stack, by their ports.
    parts: Mapping[int, str]

    def environment(self) -> Mapping[str, str]:
        return self.process.environment or {}

    def process_count(self) -> int:
        return len(self.process.members())

    def sockets(self) -> list[Socket]:
        return sockets_of(self.process.members())

    def part_at(self, remote: Address) -> str | None:
        host, port = remote
        return self.parts.get(port) if is_loopback(host) else None

    def send(self, pid: int, number: signal.Signals) -> None:
        with suppress(ProcessLookupError):
            os.kill(pid, number)


def sockets_of(processes: Iterable[psutil.Process]) -> list[Socket]:
    found = []
    for process in processes:
        with suppress(psutil.Error):
            found += [
                Socket(
                    process.pid, it.laddr.port, (it.raddr.ip, it.raddr.port) if it.raddr else None
                )
                for it in process.net_connections("tcp")
                if it.laddr and it.status in (psutil.CONN_LISTEN, psutil.CONN_ESTABLISHED)
            ]
    return found


def listening_ports(processes: Iterable[psutil.Process]) -> set[int]:
    return {it.port for it in sockets_of(processes) if not it.remote}
