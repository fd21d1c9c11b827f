"""A user's Compose project, run under a name and host ports of our own."""

import os
import secrets
import shutil
import subprocess
from collections.abc import Callable
from contextlib import ExitStack
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import yaml

from ledgerline_contracts import SERVICES, deadlines
from ledgerline_contracts.services import url_variable

from ..errors import CannotRun
from ..settings import Settings
from ..text import shorten
from .compose_file import Config, isolate
from .containers import Container, engine
from .guardian import Guardian
from .parts import STORES
from .ports import reserve_port
from .processes import Process, run_to_end
from .project import CONTAINER_PORTS, addresses_of, containers_of, equip
from .stack import Stack

_BUILD_SECONDS = 1800


def start_compose(
    file: Path, settings: Settings, cleanup: ExitStack, announce: Callable[[str], None]
) -> Stack:
    if not file.is_file():
        raise CannotRun(f"Cannot read {file}: there is no such file.")
    engine()
    tool = _compose_tool()
    guardian = cleanup.enter_context(Guardian())
    ports = {name: reserve_port(cleanup) for name in CONTAINER_PORTS}
    config = isolate(_read(tool, file, settings.seed), guardian.run_id, ports)
    ours = guardian.folder() / "compose.yaml"
    ours.write_text(yaml.safe_dump(config))

    announce("Building the images and creating the containers.")
    guardian.watch_containers()
    command = [*tool, "--project-name", guardian.run_id, "--file", str(ours)]
    for action in (["build"], ["up", "--no-start"]):
        run_to_end(Process(f"compose {action[0]}", [*command, *action], guardian), _BUILD_SECONDS)

    containers = containers_of(guardian.run_id)
    stack = Stack(f"the Compose file {file}", addresses_of(containers), cleanup)
    equip(stack, containers, guardian)
    with stack.hiding_passwords():
        _start_in_order(stack, containers, config["services"])
    return stack


def _compose_tool() -> list[str]:
    plugin = ["docker", "compose"]
    if (
        shutil.which("docker")
        and not subprocess.run([*plugin, "version"], capture_output=True).returncode
    ):
        return plugin
    if shutil.which("docker-compose"):
        return ["docker-compose"]
    raise CannotRun("--compose needs `docker compose` or `docker-compose`, and found neither.")


def _read(tool: list[str], file: Path, seed: str) -> Config:
    # The shell's addresses belong to some other stack, and must not be interpolated into this one.
    stray = {"POSTGRES_DSN", "REDIS_URL", *map(url_variable, SERVICES)}
    environment = {name: value for name, value in os.environ.items() if name not in stray}
    password = secrets.token_hex(16)
    environment |= {"SEED": seed, "POSTGRES_PASSWORD": password, "REDIS_PASSWORD": password}
    printed = subprocess.run(
        [*tool, "--project-name", "ledgerline", "--file", str(file.resolve()), "config"],
        env=environment,
        cwd=file.resolve().parent,
        capture_output=True,
        text=True,
    )
    if printed.returncode:
        cause = " ".join(printed.stderr.split()).replace(password, "***")
        raise CannotRun(f"Compose cannot read {file}: {shorten(cause, 400)}")
    config: Config = yaml.safe_load(printed.stdout)
    return config


def _start_in_order(stack: Stack, containers: dict[str, Container], services: Config) -> None:
    """Starts the containers ourselves: health checks would add seconds, and hide the log."""
    needs = {name: service.get("depends_on") or {} for name, service in services.items()}
    one_shots = {"seed"} | {
        name
        for dependencies in needs.values()
        for name, how in dependencies.items()
        if how.get("condition") == "service_completed_successfully"
    }
    order = TopologicalSorter({name: {*needs[name]} - {*SERVICES} for name in services})
    order.add("seed", *STORES)
    for service in SERVICES:
        order.add(service, "seed")
    try:
        order.prepare()
    except CycleError as error:
        raise CannotRun(f"These must start after each other: {error.args[1]}.") from None
    while ready := order.get_ready():
        stack.start(name for name in ready if name in stack.parts)
        for name in ready:
            if name in one_shots:
                run_to_end(containers[name], deadlines.SEEDING)
            elif name not in stack.parts:
                containers[name].start()
        order.done(*ready)
