"""A user's Compose project, run under a name and host ports of our own."""

from collections.abc import Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

import psycopg
from docker.errors import APIError
from psycopg.sql import SQL, Identifier

from ledgerline_contracts import SERVICES, Service
from ledgerline_support.stack.addresses import on_loopback
from ledgerline_support.stack.own_stores import require_seeded_here
from ledgerline_support.stack.parts import STORES
from ledgerline_support.stack.ports import LOOPBACK, reserve_port
from ledgerline_support.stack.stack import Stack
from ledgerline_support.targets.control.containers import engine
from ledgerline_support.targets.control.guardian import Guardian
from ledgerline_support.targets.control.project import (
    addresses_of,
    open_route,
    use_containers,
)
from ledgerline_support.targets.control.removal import remove_promptly
from ledgerline_support.targets.control.twins import ProjectContainer
from ledgerline_support.targets.target import (
    OTHER_DESTINATIONS,
    Announce,
    Launch,
    forget_libpq_variables,
)

from .builds import provide_images
from .fence import NO_RETRIES, Fence, NeedsOutside, fence_network
from .hooks import Project, RemadeByCompose, controlled
from .isolation import Port, isolate
from .reading import merged_files, read_project
from .selection import NEEDED, Selection
from .starting import Starter, join_networks
from .tool import ComposeTool, Config, write


@dataclass(frozen=True)
class ComposeTarget:
    files: tuple[Path, ...]
    seed: str
    throwaway = True
    copy_gib = 4

    def prepared(self, cleanup: ExitStack, announce: Announce) -> "BuiltProject":
        files = merged_files(self.files)
        engine()
        tool = ComposeTool.installed(files[0].absolute().parent, SEED=self.seed)
        tool, config = read_project(tool, files)
        chosen = Selection(config["services"], announce)
        announce("Building the images and creating the containers.")
        with Guardian() as guardian:
            provide_images(tool, guardian, config, chosen, announce)
        description = f"the Compose file {' with '.join(map(str, files))}"
        return BuiltProject(description, tool, config | {"services": chosen.services})

    def open(self, cleanup: ExitStack, announce: Announce, launch: Launch) -> Stack:
        return self.prepared(cleanup, announce).open(cleanup, announce, launch)


@dataclass(frozen=True)
class BuiltProject:
    """The services that are to run, each with an image that the engine has."""

    description: str
    tool: ComposeTool
    config: Config = field(repr=False)
    fenced: bool = True
    throwaway = True
    copy_gib = 4

    def prepared(self, cleanup: ExitStack, announce: Announce) -> Self:
        return self

    def open(self, cleanup: ExitStack, announce: Announce, launch: Launch) -> Stack:
        attempt = cleanup.enter_context(ExitStack())
        try:
            return self._open(attempt, announce, launch)
        except NeedsOutside as name:
            attempt.close()
            announce(f"{name} needs the outside, so the copy starts again with the network open.")
        return replace(self, fenced=False).open(cleanup, announce, launch)

    def _open(self, cleanup: ExitStack, announce: Announce, launch: Launch) -> Stack:
        forget_libpq_variables()
        engine()
        guardian = cleanup.enter_context(Guardian())
        containers, ports = self._create(guardian, cleanup, launch)
        cleanup.callback(remove_promptly, guardian)
        stack = Stack(self.description, addresses_of(containers), cleanup)
        stack.announce = announce
        stack.reach = partial(_in_the_copy, ports)
        use_containers(stack, containers)
        network = fence_network(guardian.run_id) if self.fenced else None
        starter = Starter(stack, containers, self.config["services"])
        with stack.hiding_passwords():
            starter.start(STORES)
            # A busy disk then cannot pass for a bottleneck. Commits survive the suite's crashes.
            _configure_postgres(stack, "fsync", "off")
            # Far from UTC, so that local time cannot pass for it.
            _configure_postgres(stack, "timezone", "America/St_Johns")
            starter.start(starter.independent())
            with Fence(network, containers).around(["seed"]):
                starter.start(["seed"])
            require_seeded_here(stack)
            starter.start(NEEDED)
            _point_at_suite(stack, containers, launch)
            started = [it for it in SERVICES if it not in launch.hold_back]
            # The suite listens beyond loopback only if it shares a bridge with the containers.
            fence = Fence(network if stack.suite_host != LOOPBACK else None, containers)
            fence.start_services(stack, started, launch.patience)
            # An engine has addresses for only about thirty networks.
            with suppress(APIError):
                if network:
                    network.remove()
            starter.start(containers)
        starter.report_failures()
        for port in (it for it in ports if it.service not in NEEDED):
            announce(f"Port {port.inner} of {port.service} is at {LOOPBACK}:{port.ours}.")
        return stack

    def _create(
        self, guardian: Guardian, cleanup: ExitStack, launch: Launch
    ) -> tuple[Mapping[str, ProjectContainer], list[Port]]:
        run_id = guardian.run_id
        copy = isolate(self.config, self.tool.folder, run_id, partial(reserve_port, cleanup))
        zone = {"TZ": launch.time_zone} if launch.time_zone else {}
        for name in ("seed", *SERVICES):
            service = copy.config["services"][name]
            ours = (NO_RETRIES if self.fenced else {}) | ({} if name == "seed" else zone)
            service["environment"] = ours | (service.get("environment") or {})
        file = write(guardian.folder() / "compose.yaml", copy.config)
        project = Project(self.tool, guardian, run_id, [file])
        project.run("up", "--no-start", "--no-build")
        containers = controlled(project, copy.config, RemadeByCompose)
        if self.tool.legacy:
            join_networks(containers, copy.config, run_id)
        for folder, (name, target) in copy.copies.items():
            folder.fill(containers[name], target)
        return containers, copy.ports


def _configure_postgres(stack: Stack, name: str, value: str) -> None:
    # A role that may not do this leaves the server as its owner runs it.
    with suppress(psycopg.Error):
        stack.stores.postgres.execute(
            SQL("ALTER SYSTEM SET {} = {}").format(Identifier(name), value)
        )
        stack.stores.value("SELECT pg_reload_conf()")


def _point_at_suite(
    stack: Stack, containers: Mapping[str, ProjectContainer], launch: Launch
) -> None:
    route = open_route(stack, containers)
    if not (route and launch.exports):
        return
    for service in SERVICES:
        container = containers[service]
        own = container.environment
        dropped = dict.fromkeys(filter(OTHER_DESTINATIONS.fullmatch, own))
        exports = route.translate(launch.exports(service, route.listen), own)
        container.alter({**dropped, **exports}, _instrumented(stack, service, container))


def _instrumented(stack: Stack, service: Service, container: ProjectContainer) -> list[str] | None:
    if service not in stack.reference_services:
        return None
    command = container.container.attrs["Config"]["Cmd"]
    return ["ledgerline_instrumented" if it == "ledgerline_reference" else it for it in command]


def _in_the_copy(ports: list[Port], url: str) -> str:
    """Where the copy has what the owner's project has at `url`. Any other URL stays as it is."""
    place = urlsplit(url)
    for port in ports:
        known = {(port.service, port.inner), ("localhost", port.theirs), (LOOPBACK, port.theirs)}
        if place.port and (place.hostname, place.port) in known:
            return on_loopback(url, port.ours)
    return url
