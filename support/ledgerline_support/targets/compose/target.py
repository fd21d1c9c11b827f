"""A user's Compose project, run under a name and host ports of our own."""

import json
from contextlib import ExitStack
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Self

from ledgerline_contracts import SERVICES, deadlines
from ledgerline_support.common.errors import CannotRun
from ledgerline_support.common.waiting import wait_until
from ledgerline_support.stack.parts import STORES, last_words, run_to_end
from ledgerline_support.stack.ports import reserve_port
from ledgerline_support.stack.stack import Stack
from ledgerline_support.targets.control.containers import Container, engine
from ledgerline_support.targets.control.guardian import Guardian
from ledgerline_support.targets.control.project import (
    CONTAINER_PORTS,
    addresses_of,
    containers_of,
    use_containers,
)
from ledgerline_support.targets.target import Announce, Launch, forget_libpq_variables

from .builds import build_images
from .isolation import Config, dependencies, isolate
from .tool import ComposeTool


@dataclass(frozen=True)
class ComposeTarget:
    files: tuple[Path, ...]
    seed: str
    throwaway = True

    def prepared(self, cleanup: ExitStack, announce: Announce) -> Self:
        return self

    def open(self, cleanup: ExitStack, announce: Announce, launch: Launch) -> Stack:
        forget_libpq_variables()
        stack = _seeded(self.files[0], self.seed, cleanup, announce)
        with stack.hiding_passwords():
            stack.start(service for service in SERVICES if service not in launch.hold_back)
        return stack


def _seeded(file: Path, seed: str, cleanup: ExitStack, announce: Announce) -> Stack:
    if not file.is_file():
        raise CannotRun(f"Cannot read {file}: there is no such file.")
    engine()
    guardian = cleanup.enter_context(Guardian())
    tool = ComposeTool(guardian, seed)
    ports = {name: reserve_port(cleanup) for name in CONTAINER_PORTS}
    theirs = tool.read(file)
    config = isolate(theirs, guardian.run_id, ports)
    ours = guardian.folder() / "compose.yaml"
    # JSON is YAML too, and the readers of YAML disagree on whether 08 and 1e3 are strings.
    ours.write_text(json.dumps(config, ensure_ascii=False), "utf-8")

    announce("Building the images and creating the containers.")
    build_images(tool, ours, config["services"])
    guardian.watch_containers()
    tool.run(ours, guardian.run_id, "up", "--no-start", "--no-build")

    containers = containers_of(guardian.run_id)
    stack = Stack(f"the Compose file {file}", addresses_of(containers), cleanup)
    use_containers(stack, containers, guardian)
    with stack.hiding_passwords():
        _start_in_order(stack, containers, theirs["services"])
    return stack


def _start_in_order(stack: Stack, containers: dict[str, Container], services: Config) -> None:
    """Starts all but the seven services. Compose would wait seconds on each health check."""
    needs = {name: dependencies(services[name]) for name in containers}
    awaited = {pair for conditions in needs.values() for pair in conditions.items()}
    order = TopologicalSorter(
        {name: (needs[name].keys() & containers) - {*SERVICES} for name in needs}
    )
    order.add("seed", *STORES)
    try:
        order.prepare()
    except CycleError as error:
        raise CannotRun(f"These must start after each other: {error.args[1]}.") from None
    while ready := order.get_ready():
        stack.start(name for name in ready if name in STORES)
        for name in (name for name in ready if name not in stack.parts):
            if name == "seed" or (name, "service_completed_successfully") in awaited:
                run_to_end(containers[name], deadlines.SEEDING)
            else:
                containers[name].start()
                if (name, "service_healthy") in awaited:
                    _await_health(containers[name])
        order.done(*ready)


def _await_health(container: Container) -> None:
    def status() -> str:
        return str(container.state().get("Health", {}).get("Status", "healthy"))

    wait_until(lambda: status() != "starting", deadlines.START)
    if status() != "healthy":
        raise CannotRun(last_words(container, "did not become healthy"))
