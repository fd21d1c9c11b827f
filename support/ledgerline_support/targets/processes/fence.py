"""Keeps the user's programs from any other Postgres or Redis while they first start.

A program can take an address from a file of its own and write there within milliseconds, whatever
its language. Only the kernel sees that in time.
"""

import os
import re
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass

import psutil

from ledgerline_support.common.errors import CannotRun
from ledgerline_support.stack.own_stores import ADVICE, STORE_VARIABLES
from ledgerline_support.targets.control import connect_filter
from ledgerline_support.targets.control.connect_filter import Call
from ledgerline_support.targets.control.processes import Child, Process
from ledgerline_support.targets.target import Announce

from .other_stores import OtherStores

# How sudo, a snap and a rootless container complain when they may not gain privileges.
_WANTS_PRIVILEGES = re.compile(r"(?i)\b(sudo|snap|suid|privileges|operation not permitted)\b")


class Fence:
    """Where the system has no such filter, it stops nothing."""

    def __init__(self, announce: Announce) -> None:
        self._announce = announce
        # The filter is on this thread alone, and on what it starts.
        self._starter: ThreadPoolExecutor | None = None
        self._inside: dict[str, Process] = {}
        self._let_out: set[str] = set()
        self._refusal = ""

    @contextmanager
    def up(self, stores: OtherStores) -> Iterator[None]:
        with ThreadPoolExecutor(1) as starter, ExitStack() as undo:
            if (listener := starter.submit(connect_filter.install).result()) is not None:
                self._guard(listener, stores, undo)
                self._starter = starter
            try:
                yield
                self.require_unbroken()
            except BaseException:
                # They would try again as soon as the fence is down.
                for process in self._inside.values():
                    process.kill()
                # A program that was turned away fails in many ways, and this is the cause of all.
                self.require_unbroken()
                raise
            finally:
                self._starter, self._inside = None, {}

    def require_unbroken(self) -> None:
        if self._refusal:
            raise CannotRun(self._refusal) from None

    def spawn(self, process: Process, spawn: Callable[[], Child]) -> Child:
        if not self._starter or process.name in self._let_out:
            return spawn()
        self._inside[process.name] = process
        return self._starter.submit(spawn).result()

    def lets_out(self, process: Process) -> bool:
        """Whether a process that has failed must start again outside, to gain privileges."""
        if self._refusal or process.name not in self._inside.keys() - self._let_out:
            return False
        process.log.settle()
        if not (os.geteuid() and _WANTS_PRIVILEGES.search(process.log.text())):
            return False
        self._let_out.add(process.name)
        self._announce(f"{process.name} needs privileges, so its connections are not screened.")
        return True

    def _guard(self, listener: int, stores: OtherStores, undo: ExitStack) -> None:
        undo.callback(os.close, listener)
        heir = subprocess.Popen(
            [sys.executable, "-I", "-S", connect_filter.__file__, str(listener)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=[listener],
            start_new_session=True,
        )
        assert heir.stdin
        threading.Thread(target=heir.wait, daemon=True).start()
        undo.callback(heir.stdin.close)
        stop, stopper = os.pipe()
        undo.callback(os.close, stop)

        def screen(call: Call) -> None:
            allowed = True
            try:
                allowed = self._allows(call, stores)
            finally:
                connect_filter.answer(listener, call, allowed)

        def screen_all() -> None:
            # One slow stranger then holds up no other program.
            with ThreadPoolExecutor(16) as threads:
                for call in connect_filter.calls(listener, stop):
                    threads.submit(screen, call)

        screening = threading.Thread(target=screen_all, daemon=True)
        screening.start()
        undo.callback(screening.join)
        undo.callback(os.close, stopper)

    def _allows(self, call: Call, stores: OtherStores) -> bool:
        place = connect_filter.destination_of(call)
        if not (place and (store := stores.at(place))):
            return True
        where = place if isinstance(place, str) else f"{place[0]}, port {place[1]}"
        self._refusal = self._refusal or (
            f"{self._owner_of(call)} does not use the {STORE_VARIABLES[store]} that this run gave "
            f"it: it tried the {store.title()} at {where}, and was kept from it. {ADVICE}"
        )
        return False

    def _owner_of(self, call: Call) -> str:
        with suppress(psutil.Error, OSError):
            caller = psutil.Process(call.thread)
            family = {it.pid for it in (caller, *caller.parents())} | {os.getsid(call.thread)}
            for name, process in list(self._inside.items()):
                if family & {it.pid for it in process.members()}:
                    return "The seed" if name == "seed" else name
        return "A command"


@dataclass(kw_only=True)
class FencedProcess(Process):
    fence: Fence

    def _spawn(self) -> Child:
        return self.fence.spawn(self, super()._spawn)

    def exit_code(self) -> int | None:
        if (code := super().exit_code()) and self.fence.lets_out(self):
            self.start()
            return None
        return code
