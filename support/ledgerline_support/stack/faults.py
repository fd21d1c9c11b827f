"""Takes parts of a stack away, and brings them back."""

import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Literal

from redis import ResponseError

from ledgerline_contracts import SERVICES, Service, deadlines
from ledgerline_contracts.services import DOWNSTREAM, url_variable
from ledgerline_support.common.errors import CannotRun, Failure, Skipped
from ledgerline_support.common.plots import Window

from .links import Link
from .own_stores import STORE_VARIABLES
from .parts import STORES
from .readiness import NotReady
from .stack import Stack

Fault = Literal["stopped", "killed", "frozen"]

_NEEDS: dict[Service, tuple[str, ...]] = {
    "gateway": (*DOWNSTREAM, "redis"),
    "ledger": ("fx", *STORES),
    "risk": ("redis",),
}
_VARIABLES = STORE_VARIABLES | {str(service): url_variable(service) for service in SERVICES}


class Faults:
    def __init__(self, stack: Stack) -> None:
        self.stack = stack
        self.present: dict[str, tuple[Fault, float]] = {}
        # Faults that are over, timed by time.monotonic().
        self.windows: list[Window] = []
        self.restarted: set[str] = set()
        # By the service that calls and the part that it calls.
        self.links: dict[tuple[str, str], Link] = {}

    def inflict(self, name: str, fault: Fault) -> None:
        part = self.stack.part(name)
        if (name, fault) == ("redis", "killed") and not self._write_out_redis():
            fault = "stopped"
        self.present[name] = (fault, time.monotonic())
        {"stopped": part.stop, "killed": part.kill, "frozen": part.freeze}[fault]()

    def restore(self, *names: str) -> None:
        """Brings back the named parts, or all parts and links, and returns when they answer."""
        if not names:
            for link in self.links.values():
                link.heal()
        ended = {name: self.present.pop(name) for name in names or list(self.present)}
        down = {name for name, (fault, _) in ended.items() if fault != "frozen"}
        self.restarted |= down
        for name in ended.keys() - down:
            self.stack.part(name).thaw()
        try:
            for group in (STORES, SERVICES):
                self.stack.start(name for name in group if name in down)
        except CannotRun as error:
            away = f", though {', '.join(self.present)} cannot be reached" if self.present else ""
            failure = Failure(f"it starts again{away}", str(error))
            # Starved of CPU under load, a part takes callers more slowly than they give up.
            failure.margin = deadlines.START / 2 if isinstance(error, NotReady) else None
            raise failure from None
        for name, (fault, since) in ended.items():
            self.windows.append(Window(f"{name} {fault}", since, time.monotonic()))

    @contextmanager
    def window(self, label: str) -> Iterator[None]:
        """Records a fault that takes no part away. The stack is owed time to recover from it."""
        since = time.monotonic()
        try:
            yield
        finally:
            self.windows.append(Window(label, since, time.monotonic()))

    @contextmanager
    def behind_links(self, services: list[Service]) -> Iterator[None]:
        """Restarts the services with a link in place of each address, and afterwards without."""
        override, addresses = self.stack.override, self.stack.addresses.environment()
        if not override:
            raise Skipped(
                "This needs to restart a service with other variables. "
                "Let the suite start the stack (--procfile, --compose)."
            )
        with ExitStack() as links:
            links.callback(self.links.clear)
            with ExitStack() as undo:
                for service in services:
                    variables = {}
                    for part in _NEEDS.get(service, STORES):
                        link = Link(addresses[_VARIABLES[part]], self.stack.suite_host)
                        self.links[service, part] = links.enter_context(link)
                        variables[_VARIABLES[part]] = link.url
                    undo.callback(override, service, {})
                    override(service, variables)
                links.callback(self.restart, services)
                self.restart(services)
                yield

    def restart(self, names: Iterable[str]) -> None:
        """Kills these parts, and brings everything back."""
        self.restore()
        for name in names:
            self.inflict(name, "killed")
        self.restore()

    def _write_out_redis(self) -> bool:
        """Redis puts off writing its file while an fsync runs, and a kill would lose that much.

        Without fsync it writes before each reply. The setting ends with the process.
        """
        try:
            return bool(self.stack.stores.redis.config_set("appendfsync", "no"))
        except ResponseError:
            return False
