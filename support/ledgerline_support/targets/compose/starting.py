"""Starts a copy's containers in the order of `depends_on`.

Compose would start the seven services too soon, and wait seconds on each store's health check.
"""

from collections.abc import Collection, Mapping
from graphlib import CycleError, TopologicalSorter

from ledgerline_contracts import SERVICES, deadlines
from ledgerline_support.common.errors import CannotRun
from ledgerline_support.common.waiting import wait_until
from ledgerline_support.stack.parts import STORES, last_words, run_to_end
from ledgerline_support.stack.stack import Stack
from ledgerline_support.targets.control.containers import Container, engine, engine_errors

from .selection import NEEDED, dependencies, with_dependencies
from .tool import Config


class Starter:
    def __init__(self, stack: Stack, containers: Mapping[str, Container], services: Config) -> None:
        self._stack, self._containers, self._services = stack, containers, services
        self._needs = {name: dependencies(it) for name, it in services.items()}
        self._awaited = {pair for conditions in self._needs.values() for pair in conditions.items()}
        self._required = with_dependencies(services, NEEDED)
        self._handled: set[str] = {*SERVICES}
        self._failed: set[str] = set()

    def start(self, names: Collection[str]) -> None:
        """Starts these and what they depend on, but for the seven services."""
        names = {*with_dependencies(self._services, names)} - self._handled
        order = TopologicalSorter({name: self._needs[name].keys() & names for name in names})
        try:
            order.prepare()
        except CycleError as error:
            raise CannotRun(f"These must start after each other: {error.args[1]}.") from None
        while ready := order.get_ready():
            self._stack.start(name for name in ready if name in STORES)
            for name in sorted({*ready} - {*STORES}):
                self._start_other(name)
            order.done(*ready)
        self._handled |= names

    def independent(self) -> list[str]:
        """Those that can start before the seed and the seven services."""
        later = {"seed", *SERVICES}
        return [
            it for it in self._services if not later & {*with_dependencies(self._services, [it])}
        ]

    def report_failures(self) -> None:
        """Names the further services that have given up by now."""
        for name in sorted(self._services.keys() - {*self._required} - self._failed):
            if code := self._containers[name].exit_code():
                self._go_on_without(last_words(self._containers[name], f"exited with {code}"))

    def _start_other(self, name: str) -> None:
        container = self._containers[name]
        try:
            if name == "seed" or (name, "service_completed_successfully") in self._awaited:
                run_to_end(container, deadlines.SEEDING)
            else:
                container.start()
                if (name, "service_healthy") in self._awaited:
                    _await_health(container)
        except CannotRun as error:
            if name in self._required:
                raise
            self._failed.add(name)
            self._go_on_without(str(error))

    def _go_on_without(self, trouble: str) -> None:
        self._stack.announce(self._stack.safe(f"The copy goes on, though {trouble}"))


def join_networks(containers: Mapping[str, Container], config: Config, project: str) -> None:
    """Compose 1 gives a container its second and further networks only as it starts it."""
    for name, service in config["services"].items():
        container = containers[name].container
        joined = container.attrs["NetworkSettings"]["Networks"]
        linked = [it.split(":") for it in service.get("links") or []]
        links = [(str(containers[it[0]].container.name), it[-1]) for it in linked]
        for network, options in service.get("networks", {}).items():
            if f"{project}_{network}" not in joined:
                with engine_errors(f"connect {name} to the network {network}"):
                    engine().networks.get(f"{project}_{network}").connect(
                        container, aliases=[name, *options["aliases"]], links=links
                    )
                    container.reload()


def _await_health(container: Container) -> None:
    def status() -> str:
        return str((container.state().get("Health") or {}).get("Status") or "healthy")

    wait_until(lambda: status() != "starting", deadlines.START)
    if status() != "healthy":
        raise CannotRun(last_words(container, "did not become healthy"))
