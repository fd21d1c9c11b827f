"""A process with all that it started."""

import os
import signal
from contextlib import suppress
from pathlib import Path

import psutil

from ledgerline_support.common.waiting import wait_until

# How long a process has between a polite signal and SIGKILL.
GRACE = 2
# psutil finds children by reading every process on the machine, which takes far longer.
_KERNEL_LISTS_CHILDREN = Path("/proc/thread-self/children").exists()


class ProcessTree:
    """The group that a process leads, and its descendants: Postgres's leave the group."""

    def __init__(self, leader: int) -> None:
        self._leader = leader

    def members(self) -> list[psutil.Process]:
        found = []
        pids = [self._leader]
        while pids:
            with suppress(psutil.NoSuchProcess):
                found.append(psutil.Process(pids.pop(0)))
                pids += _children(found[-1])
        return found

    def send(self, number: signal.Signals) -> None:
        # The group comes first, so that once stopped it starts nothing that the list would miss.
        self._send_to_group(number)
        self._send_to(self.members(), number)

    def end(self, first_signal: signal.Signals, grace: float = GRACE) -> None:
        # Stopped, the group cannot start a process that the list would miss.
        self._send_to_group(signal.SIGSTOP)
        members = self.members()
        if first_signal != signal.SIGKILL:
            self._send_to_group(first_signal)
            self._send_to(members, signal.SIGCONT)
            wait_until(lambda: not any(map(_alive, members)), grace, longest_pause=0.01)
        self._send_to(members, signal.SIGKILL)
        wait_until(lambda: not any(map(_alive, members)), GRACE)

    def _send_to(self, members: list[psutil.Process], number: signal.Signals) -> None:
        self._send_to_group(number)
        for member in members:
            with suppress(psutil.Error):
                member.send_signal(number)

    def _send_to_group(self, number: signal.Signals) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._leader, number)


def _children(process: psutil.Process) -> list[int]:
    if not _KERNEL_LISTS_CHILDREN:
        return [child.pid for child in process.children()]
    pids: list[int] = []
    with suppress(OSError):
        for thread in Path(f"/proc/{process.pid}/task").iterdir():
            with suppress(OSError):
                pids += map(int, (thread / "children").read_bytes().split())
    return pids


def _alive(process: psutil.Process) -> bool:
    try:
        # A leader shows as a zombie while its other threads still hold its sockets.
        return process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1
    except psutil.NoSuchProcess:
        return False
