"""Takes parts of a stack away, and brings them back."""

import time
from typing import Literal

from ledgerline_contracts import SERVICES
from ledgerline_support.common.errors import CannotRun, Failure
from ledgerline_support.common.plots import Window

from .parts import STORES
from .stack import Stack

Fault = Literal["stopped", "killed", "frozen"]


class Faults:
    def __init__(self, stack: Stack) -> None:
        self.stack = stack
        self.present: dict[str, tuple[Fault, float]] = {}
        # Faults that are over, timed by time.monotonic().
        self.windows: list[Window] = []
        self.restarted: set[str] = set()

    def inflict(self, name: str, fault: Fault) -> None:
        part = self.stack.part(name)
        self.present[name] = (fault, time.monotonic())
        {"stopped": part.stop, "killed": part.kill, "frozen": part.freeze}[fault]()

    def restore(self, *names: str) -> None:
        """Brings back the named parts, or all, and returns when they answer."""
        ended = {name: self.present.pop(name) for name in names or list(self.present)}
        down = {name for name, (fault, _) in ended.items() if fault != "frozen"}
        self.restarted |= down
        for name in ended.keys() - down:
            self.stack.part(name).thaw()
        try:
            for group in (STORES, SERVICES):
                self.stack.start(name for name in group if name in down)
        except CannotRun as error:
            raise Failure("it starts again", str(error)) from None
        for name, (fault, since) in ended.items():
            self.windows.append(Window(f"{name} {fault}", since, time.monotonic()))
