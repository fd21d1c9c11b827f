"""The one interface by which the suite controls a service or a store, on any target."""

import errno
import os
from collections.abc import Callable
from typing import Protocol

import psutil

from ledgerline_support.common.errors import CannotRun
from ledgerline_support.common.waiting import wait_until

from .logs import Log

STORES = ("postgres", "redis")
# Called again and again during a wait, which it may end by raising CannotRun.
Watch = Callable[[], None]


def unwatched() -> None:
    pass


class Part(Protocol):
    name: str
    log: Log

    def start(self) -> None:
        """Starts it, without waiting until it answers."""

    def stop(self) -> None:
        """Asks it to end, and kills it if it has not within 2 s."""

    def kill(self) -> None: ...

    def freeze(self) -> None: ...

    def thaw(self) -> None: ...

    def exit_code(self) -> int | None:
        """None while it runs, frozen or not."""

    def memory(self) -> int:
        """Resident bytes."""

    def members(self) -> list[psutil.Process]:
        """Its processes. There are none to see if it runs in a virtual machine."""


def last_words(part: Part, what_happened: str) -> str:
    if part.exit_code() is not None:
        part.log.settle()
    tail = part.log.tail(15)
    if full := [line for line in tail if os.strerror(errno.ENOSPC) in line]:
        return f"{part.name} {what_happened}, because the disk is full: {full[0].strip()}"
    if len(tail) <= 1:
        return f"{part.name} {what_happened}: {tail[0] if tail else 'it printed nothing'}"
    return "\n  ".join([f"{part.name} {what_happened}. Its log ends:", *tail])


def run_to_end(part: Part, seconds: float, watch: Watch = unwatched) -> str:
    """Runs a one-shot command, such as the seed, and returns its output."""

    def ended() -> bool:
        watch()
        return part.exit_code() is not None

    part.start()
    wait_until(ended, seconds, longest_pause=0.02)
    code = part.exit_code()
    part.kill()
    if code != 0:
        what = f"did not finish within {seconds:g} s" if code is None else f"exited with {code}"
        raise CannotRun(last_words(part, what))
    part.log.settle()
    return part.log.text()
