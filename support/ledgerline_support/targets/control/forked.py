"""A part that is forked from a Python that has done its imports. See fork_server.py."""

import atexit
import io
import json
import os
import select
import signal
import socket
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ledgerline_support.common.errors import CannotRun

from .guardian import Guardian
from .processes import Child, Process


class ForkServer:
    """Lasts as long as this process. Lanes that are forked from this process share it."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self._line, theirs = socket.socketpair()
        script = Path(__file__).with_name("fork_server.py")
        with theirs:
            server = subprocess.Popen(
                [sys.executable, "-P", script, str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env=environment,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        atexit.register(server.wait)
        atexit.register(server.kill)

    def fork(self, request: Mapping[str, object], guardian: Guardian) -> "_ForkedChild":
        (output, their_output), (status, their_status) = os.pipe(), socket.socketpair()
        files = [their_output, guardian.pipe.fileno(), their_status.fileno()]
        # If the server has ended, the empty status says so.
        with suppress(OSError):
            try:
                # One byte, which no other lane's request can split.
                socket.send_fds(self._line, [b"."], files)
            finally:
                os.close(their_output)
                their_status.close()
            status.sendall(json.dumps(request).encode() + b"\n")
        return _ForkedChild(os.fdopen(output, "rb"), io.FileIO(status.detach()))


class _ForkedChild:
    """`status` gives a line with its process id, and later one with its exit code."""

    def __init__(self, output: io.BufferedReader, status: io.FileIO) -> None:
        self.stdout = output
        self._status = status
        self._code: int | None = None
        if not (pid := status.readline()):
            raise CannotRun("The process from which the reference is started has ended.")
        self.pid = int(pid)

    def poll(self) -> int | None:
        if self._code is None:
            # Unlike select(), this takes any file number.
            watch = select.poll()
            watch.register(self._status, select.POLLIN)
            return self.wait() if watch.poll(0) else None
        return self._code

    def wait(self) -> int:
        if self._code is None:
            with self._status:
                self._code = int(self._status.readline() or -signal.SIGKILL)
        return self._code


@dataclass(kw_only=True)
class ForkedProcess(Process):
    """Its `command` is `python -m MODULE …`."""

    server: ForkServer

    def _spawn(self) -> Child:
        words = self.command[self.command.index("-m") + 1 :]
        environment = dict(self.environment or {})
        request = {"words": words, "environment": environment, "last_signal": self.last_signal}
        return self.server.fork(request, self.guardian)
