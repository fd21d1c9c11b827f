"""A Compose project that its owner has started."""

from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

from ledgerline_support.common.errors import CannotRun
from ledgerline_support.stack.stack import Stack
from ledgerline_support.targets.control.containers import PROJECT_LABEL
from ledgerline_support.targets.control.guardian import Guardian
from ledgerline_support.targets.control.project import (
    addresses_of,
    containers_of,
    open_route,
    use_containers,
)
from ledgerline_support.targets.control.removal import remove_promptly
from ledgerline_support.targets.control.twins import ProjectContainer

from .hooks import Project, StartedByCompose, controlled
from .tool import ComposeTool, Config, write


def running_project(name: str, guardian: Guardian, cleanup: ExitStack) -> Stack:
    """Takes the containers' own addresses, lest the suite stop one stack and call another."""
    containers = _containers(name, guardian)
    stack = Stack(f"the running Compose project {name}", addresses_of(containers), cleanup)
    cleanup.callback(remove_promptly, guardian)
    cleanup.callback(_dismiss_twins, stack, containers)
    use_containers(stack, containers)
    open_route(stack, containers)
    for part in stack.parts:
        if containers[part].exit_code() is None:
            containers[part].follow_log(tail=200)
    return stack


def _containers(name: str, guardian: Guardian) -> Mapping[str, ProjectContainer]:
    found = containers_of(name)
    labels = found["ledger"].container.labels
    # Hooks are known only to the project's files, if those are still there. Compose 1 has none.
    if not labels.get("com.docker.compose.version", "").startswith("1."):
        with suppress(CannotRun, OSError):
            tool = ComposeTool.installed(Path(labels.get(f"{PROJECT_LABEL}.working_dir", "")))
            files = [Path(it) for it in labels.get(f"{PROJECT_LABEL}.config_files", "").split(",")]
            config = tool.read(files)
            file = write(guardian.folder() / "compose.yaml", _each_alone(config))
            return controlled(Project(tool, guardian, name, [file]), config, StartedByCompose)
    return {it: ProjectContainer(it, found[it].container, guardian) for it in found}


def _each_alone(config: Config) -> Config:
    """Starting one service then starts no other, and does not run the seed again."""
    ties = ("depends_on", "links", "volumes_from")
    return config | {
        "services": {
            name: {key: it for key, it in service.items() if key not in ties}
            for name, service in config["services"].items()
        }
    }


def _dismiss_twins(stack: Stack, containers: Mapping[str, ProjectContainer]) -> None:
    for name, container in containers.items():
        if container.overridden:
            container.override({})
            stack.start([name])
