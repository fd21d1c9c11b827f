"""Runs a user's SQL in a process of its own, which can be ended whatever the query does.

DuckDB's memory limit does not count a single huge value, and nothing interrupts its making.
"""

import signal
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Self

import psutil

from ledgerline_support.common.errors import CannotRun

from .periods import Periods
from .queries import TOO_LARGE, Result, run_query
from .store import Reader, Store, connect

MOST_SECONDS = 5.0
MOST_BYTES = 384 * 2**20
_LOOK_EVERY = 0.01


class QueryProcess:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._turn = threading.Lock()

    def __enter__(self) -> Self:
        self._start()
        return self

    def __exit__(self, *_: object) -> None:
        with self._turn:
            self._end()

    def ask(self, sql: str, periods: Periods, seconds: float = MOST_SECONDS) -> Result:
        with self._turn, self._store.lent() as file:
            try:
                self._line.send((file, Path(self._spill.name), sql, periods, seconds))
                answer = self._await_answer()
            except (EOFError, OSError):
                late = self._end() == -signal.SIGALRM
                self._start()
                stopped = f"The query was stopped after {seconds:g} s. Narrow it down."
                raise CannotRun(stopped if late else TOO_LARGE) from None
        if isinstance(answer, CannotRun):
            raise answer
        return answer

    def _await_answer(self) -> Result | CannotRun:
        while not self._line.poll(_LOOK_EVERY):
            if self._process.memory_info().rss > MOST_BYTES:
                self._process.kill()
        answer: Result | CannotRun = self._line.recv()
        return answer

    def _start(self) -> None:
        self._spill = tempfile.TemporaryDirectory(dir=self._store.file.parent)
        self._line, theirs = Pipe()
        with theirs:
            self._process = psutil.Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                # Ctrl-C is not for it. It ends when its line closes.
                start_new_session=True,
            )

    def _end(self) -> int | None:
        self._line.close()
        with suppress(psutil.NoSuchProcess):
            self._process.kill()
        code = self._process.wait()
        self._spill.cleanup()
        return code


def _answer(file: Path, spill: Path, sql: str, periods: Periods) -> Result | CannotRun:
    with connect(file, spill, read_only=True) as database:
        try:
            return run_query(Reader(database, periods), sql)
        except CannotRun as refusal:
            return refusal


def _serve(line: Connection) -> None:
    with suppress(EOFError):
        while True:
            file, spill, sql, periods, seconds = line.recv()
            # With no handler, the alarm ends the process, even if the observatory is gone by then.
            signal.setitimer(signal.ITIMER_REAL, seconds)
            answer = _answer(file, spill, sql, periods)
            signal.setitimer(signal.ITIMER_REAL, 0)
            line.send(answer)


if __name__ == "__main__":
    _serve(Connection(sys.stdin.fileno()))
