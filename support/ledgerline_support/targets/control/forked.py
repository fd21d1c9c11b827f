"""A part that is forked from a Python that has done its imports. See fork_server.py."""

import io
import json
import os
import select
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from ledgerline_support.common.errors import CannotRun

from .guardian import Guardian
from .processes import Child, Process


class ForkServer:
    def __init__(
        self, guardian: Guardian, environment: Mapping[str, str], cleanup: ExitStack
    ) -> None:
        self._guardian = guardian
        self._lock = threading.Lock()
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
        cleanup.callback(server.wait)
        cleanup.callback(self._line.close)

    def fork(
        self, words: list[str], environment: Mapping[str, str], last_signal: signal.Signals
    ) -> "_ForkedChild":
        asked = {"words": words, "environment": dict(environment), "last_signal": last_signal}
        request = json.dumps(asked).encode()
        (output, their_output), (status, their_status) = os.pipe(), os.pipe()
        files = [their_output, self._guardian.pipe.fileno(), their_status]
        try:
            with self._lock:
                socket.send_fds(self._line, [len(request).to_bytes(4)], files)
                self._line.sendall(request)
        finally:
            os.close(their_output)
            os.close(their_status)
        return _ForkedChild(os.fdopen(output, "rb"), io.FileIO(status))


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
        return self.server.fork(words, self.environment or {}, self.last_signal)
