"""A part that is a process on this machine."""

import io
import pwd
import signal
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Protocol

import psutil

from ledgerline_support.stack.logs import Log

from .guardian import Guardian
from .process_tree import GRACE, ProcessTree


def as_user(user: pwd.struct_passwd | None) -> dict[str, Any]:
    return {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []} if user else {}


class Child(Protocol):
    """What is used of `subprocess.Popen`."""

    pid: int

    @property
    def stdout(self) -> IO[bytes] | None: ...

    def poll(self) -> int | None: ...

    def wait(self) -> int: ...


@dataclass
class Process:
    name: str
    command: list[str]
    guardian: Guardian
    environment: Mapping[str, str] | None = None
    folder: Path | None = None
    user: pwd.struct_passwd | None = None
    stop_signal: signal.Signals = signal.SIGTERM
    # What the guardian sends at the end of the run.
    last_signal: signal.Signals = signal.SIGKILL

    def __post_init__(self) -> None:
        self.log = Log(self.name)
        self._process: Child | None = None

    def start(self) -> None:
        self.kill()
        self._process = self._spawn()
        assert isinstance(self._process.stdout, io.BufferedReader)
        self.log.follow(_chunks(self._process.stdout))

    def _spawn(self) -> Child:
        return subprocess.Popen(
            self.guardian.enrolled(self.command, self.last_signal),
            stdin=self.guardian.pipe,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=self.environment,
            cwd=self.folder,
            start_new_session=True,
            **as_user(self.user),
        )

    def stop(self, grace: float = GRACE) -> None:
        self._end(self.stop_signal, grace)

    def kill(self) -> None:
        self._end(signal.SIGKILL)

    def freeze(self) -> None:
        self._tree().send(signal.SIGSTOP)

    def thaw(self) -> None:
        self._tree().send(signal.SIGCONT)

    def exit_code(self) -> int | None:
        return self._process.poll() if self._process else 0

    def memory(self) -> int:
        """Over the whole tree, since a command is often a wrapper such as `npm start`."""
        total = 0
        for member in self.members():
            with suppress(psutil.NoSuchProcess):
                total += member.memory_info().rss
        return total

    def members(self) -> list[psutil.Process]:
        return self._tree().members() if self._process else []

    def _tree(self) -> ProcessTree:
        assert self._process
        return ProcessTree(self._process.pid)

    def _end(self, first_signal: signal.Signals, grace: float = GRACE) -> None:
        if self._process:
            self._tree().end(first_signal, grace)
            self._process.wait()
            self.guardian.forget(self._process.pid)
            self._process = None


def _chunks(pipe: io.BufferedReader) -> Iterator[bytes]:
    with pipe:
        yield from iter(lambda: pipe.read1(65536), b"")
