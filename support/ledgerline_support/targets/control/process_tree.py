"""A process with all that it started."""

import os
import signal
from contextlib import suppress

import psutil

from ledgerline_support.common.waiting import wait_until

# How long a process has between a polite signal and SIGKILL.
GRACE = 2


class ProcessTree:
    """The group that a process leads, and its descendants: Postgres's leave the group."""

    def __init__(self, leader: int) -> None:
        self._leader = leader

    def members(self) -> list[psutil.Process]:
        try:
            leader = psutil.Process(self._leader)
            return [leader, *leader.children(recursive=True)]
        except psutil.NoSuchProcess:
            return []

    def send(self, number: signal.Signals) -> None:
        self._send_to_group(number)
        for member in self.members():
            with suppress(psutil.Error):
                member.send_signal(number)

    def end(self, first_signal: signal.Signals) -> None:
        # Stopped, the group cannot start a process that the list would miss.
        self._send_to_group(signal.SIGSTOP)
        members = self.members()
        if first_signal != signal.SIGKILL:
            self._send_to_group(first_signal)
            self.send(signal.SIGCONT)
            wait_until(lambda: not any(map(_alive, members)), GRACE, longest_pause=0.01)
        self._send_to_group(signal.SIGKILL)
        for member in members:
            with suppress(psutil.Error):
                member.kill()
        wait_until(lambda: not any(map(_alive, members)), GRACE)

    def _send_to_group(self, number: signal.Signals) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._leader, number)


def _alive(process: psutil.Process) -> bool:
    try:
        # A leader shows as a zombie while its other threads still hold its sockets.
        return process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1
    except psutil.NoSuchProcess:
        return False
