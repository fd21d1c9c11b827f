"""A process that outlives the harness just long enough to remove what the harness started.

It reads one order per line from a pipe, and acts when the pipe closes. That happens however the
harness ends, SIGKILL included, so a normal end and a crash are cleaned up by the same code.
"""

import json
import pkgutil
import shutil
import signal
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from ledgerline_support.common.errors import CannotRun

from .process_tree import ProcessTree

# Run by `sh -c` with the guardian's pipe as standard input. The child enrols itself before it
# becomes the command, so there is no moment at which it runs unknown to the guardian.
_ENROL = 'echo "[\\"group\\", $$, $0]" >&0; exec "$@" </dev/null'


class Guardian:
    def __init__(self) -> None:
        self.run_id = f"ledgerline-{uuid.uuid4().hex[:10]}"
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__], stdin=subprocess.PIPE, start_new_session=True
        )
        assert self._process.stdin
        self.pipe = self._process.stdin

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.pipe.close()
        self._process.wait()

    def folder(self) -> Path:
        """A new private folder, removed at the end."""
        try:
            path = tempfile.mkdtemp(prefix=f"{self.run_id}-")
        except OSError as error:
            raise CannotRun(f"Cannot make a temporary folder: {error.strerror}.") from None
        self._order("folder", path)
        return Path(path)

    def enrolled(self, command: list[str], last_signal: signal.Signals) -> list[str]:
        """`command`, wrapped. Start it in a session of its own, with `pipe` as standard input."""
        return ["/bin/sh", "-c", _ENROL, str(last_signal.value), *command]

    def forget(self, pid: int) -> None:
        """Says that a process group is gone, so that its number may come to mean another."""
        self._order("forget", pid)

    def watch_containers(self) -> None:
        """Has everything in Docker that is labelled with `run_id` removed at the end."""
        self._order("containers", self.run_id)

    def forget_containers(self) -> None:
        """Says that they have all been removed."""
        self._order("containers", None)

    @contextmanager
    def if_killed(self, function: Callable[..., None], *arguments: object) -> Iterator[None]:
        """Has a module's function called, with JSON values, if the harness dies in this block."""
        name = f"{function.__module__}:{function.__name__}"
        self._order("call", name, arguments)
        try:
            yield
        finally:
            self._order("spare", name)

    def _order(self, *words: object) -> None:
        self.pipe.write(json.dumps(words).encode() + b"\n")
        self.pipe.flush()


def _guard() -> None:
    # A supervisor may signal every process at once. The pipe alone says when the work begins.
    for ignored in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(ignored, signal.SIG_IGN)
    groups: dict[int, signal.Signals] = {}
    folders: list[str] = []
    calls: dict[str, list[object]] = {}
    run_id = None
    for line in sys.stdin:
        match json.loads(line):
            case ["group", pid, number]:
                groups[pid] = signal.Signals(number)
            case ["forget", pid]:
                groups.pop(pid, None)
            case ["folder", path]:
                folders.append(path)
            case ["containers", label]:
                run_id = label
            case ["call", name, arguments]:
                calls[name] = arguments
            case ["spare", name]:
                del calls[name]
    for pid, last_signal in reversed(groups.items()):
        ProcessTree(pid).end(last_signal)
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)
    if run_id:
        from .containers import remove_labelled

        remove_labelled(run_id)
    for name, arguments in calls.items():
        pkgutil.resolve_name(name)(*arguments)


if __name__ == "__main__":
    _guard()
