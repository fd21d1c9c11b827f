"""Further lanes, each a process of its own that takes its jobs from the first."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection
from typing import NoReturn

from ledgerline_support.common.errors import CannotRun
from ledgerline_support.targets.target import Target

from .lane import Lane, Outcome
from .options import Options
from .schedule import Job, Schedule


class SideLane:
    """As seen from within its own process."""

    def __init__(self, line: Connection, options: Options, cleanup: ExitStack) -> None:
        self._line = line
        self._cleanup = cleanup
        try:
            self.lane = Lane(line.recv(), options, cleanup, lambda _: None)
            line.send(None)
        except CannotRun as error:
            with suppress(OSError):
                line.send(str(error))
            self.finish()
        except BaseException:
            self.finish()

    def next_job(self) -> Job | None:
        job: Job | None = self._line.recv()
        return job

    def record(self, job: Job, outcome: Outcome) -> None:
        self._line.send(outcome)

    def finish(self) -> NoReturn:
        try:
            self._cleanup.close()
        finally:
            # The exit handlers and buffered output are copies of the first lane's.
            os._exit(0)


class SideLanes:
    """As seen from the first lane."""

    def __init__(self) -> None:
        self._lines: dict[int, Connection] = {}
        self._pids: list[int] = []
        self._lifeline: int | None = None

    @property
    def numbers(self) -> list[int]:
        return list(self._lines)

    def fork(self, count: int) -> Connection | None:
        """Returns in each new process too, there with its line. No thread may run yet."""
        watched, self._lifeline = os.pipe()
        for number in range(1, count + 1):
            ours, theirs = multiprocessing.Pipe()
            if not (pid := os.fork()):
                for line in [ours, *self._lines.values()]:
                    line.close()
                os.close(self._lifeline)
                os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
                threading.Thread(target=_end_when_closed, args=[watched], daemon=True).start()
                return theirs
            theirs.close()
            self._lines[number] = ours
            self._pids.append(pid)
        os.close(watched)
        return None

    def open(self, target: Target, count: int) -> None:
        """Has `count` of them start a copy of the stack, and the others end."""
        for number in self.numbers[count:]:
            self._lines.pop(number).close()
        for line in self._lines.values():
            # A lane that has ended shows when it is awaited.
            with suppress(OSError):
                line.send(target)

    def await_copies(self, seconds: float) -> str | None:
        """If one fails, all end, and this says why."""
        deadline = time.monotonic() + seconds
        try:
            for line in self._lines.values():
                ready = line.poll(max(deadline - time.monotonic(), 0))
                if problem := line.recv() if ready else "it did not start in time":
                    raise CannotRun(problem)
        except (CannotRun, EOFError, OSError) as error:
            self.close()
            return str(error) or "its lane ended"
        return None

    def serve(self, schedule: Schedule, record: Callable[[Job, Outcome], None]) -> None:
        def serve_one(number: int, line: Connection) -> None:
            try:
                with suppress(EOFError, OSError):
                    while job := schedule.take(number):
                        line.send(job)
                        record(job, line.recv())
                    line.send(None)
                    # Returns when the lane has removed its stack and ended.
                    line.poll(None)
            finally:
                schedule.leave(number)

        for number, line in self._lines.items():
            threading.Thread(target=serve_one, args=[number, line], daemon=True).start()

    def dismiss(self) -> None:
        """Has them all remove their stacks and end."""
        if self._lifeline is not None:
            os.close(self._lifeline)
            self._lifeline = None

    def close(self) -> None:
        self.dismiss()
        while self._pids:
            os.waitpid(self._pids.pop(), 0)
        self._lines = {}


def _end_when_closed(lifeline: int) -> None:
    """The pipe closes when the first lane is done, and also when it is killed."""
    os.read(lifeline, 1)
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)
