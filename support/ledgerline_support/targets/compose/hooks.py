"""Containers that only Compose can start, since it runs hooks or writes files into them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from docker.models.containers import Container as DockerContainer

from ledgerline_support.common.errors import Skipped
from ledgerline_support.targets.control.containers import Container
from ledgerline_support.targets.control.guardian import Guardian
from ledgerline_support.targets.control.process_tree import GRACE
from ledgerline_support.targets.control.project import SERVICE_LABEL, containers_of, find_containers
from ledgerline_support.targets.control.removal import making_containers
from ledgerline_support.targets.control.twins import ProjectContainer, Variables

from .tool import ComposeTool, Config, write

_HOOKS = ("pre_start", "post_start", "pre_stop")


@dataclass(frozen=True)
class Project:
    tool: ComposeTool
    guardian: Guardian
    name: str
    files: Sequence[Path]

    def run(self, *action: str, more: Sequence[Path] = ()) -> None:
        with making_containers(self.guardian):
            self.tool.run(self.guardian, [*self.files, *more], self.name, *action)


def needs_compose(name: str, config: Config) -> bool:
    service = config["services"].get(name, {})
    # Those that are files are mounts, which the engine provides by itself.
    written = any(
        "file" not in config[kind][it if isinstance(it, str) else it["source"]]
        for kind in ("configs", "secrets")
        for it in service.get(kind) or []
    )
    return written or any(map(service.get, (*_HOOKS, "use_api_socket", "models")))


class StartedByCompose(ProjectContainer):
    """In the owner's own project, where no container may be replaced."""

    def __init__(self, name: str, container: DockerContainer, project: Project) -> None:
        super().__init__(name, container, project.guardian)
        self._project = project

    def override(self, variables: Variables) -> None:
        if variables:
            raise self._no_twin()

    def another(self, variables: Variables) -> Container:
        raise self._no_twin()

    def _no_twin(self) -> Skipped:
        return Skipped(
            f"Only Compose can start {self.name}, and for this it would have to replace your "
            "container. Use --compose FILE."
        )

    def stop(self) -> None:
        self._followed = False
        self.thaw()
        self._project.run("stop", "--timeout", str(GRACE), self.name)

    def _start(self) -> None:
        before, since = self.container.id, self._ended_at()
        self._bring_up()
        [self.container] = find_containers(self._project.name, f"{SERVICE_LABEL}={self.name}")
        self.follow_log(since=since if self.container.id == before else None)

    def _bring_up(self) -> None:
        self._project.run("start", self.name)


class RemadeByCompose(StartedByCompose):
    """In the copy, where Compose makes the container anew whenever its variables change."""

    def __init__(self, name: str, container: DockerContainer, project: Project) -> None:
        super().__init__(name, container, project)
        self._altered: Variables = {}
        self._command: list[str] | None = None

    def override(self, variables: Variables) -> None:
        self._wanted = dict(variables)

    def alter(self, variables: Variables, command: list[str] | None) -> None:
        self._altered, self._command = variables, command
        self._up("--no-start")
        [self.container] = find_containers(self._project.name, f"{SERVICE_LABEL}={self.name}")

    def another(self, variables: Variables) -> Container:
        [current] = find_containers(self._project.name, f"{SERVICE_LABEL}={self.name}")
        other = RemadeByCompose(self.name, current, self._project)
        other.override(variables)
        return other

    def _bring_up(self) -> None:
        self._up("--detach")

    def _up(self, how: str) -> None:
        variables = {**self._altered, **self._wanted}
        changes: Config = {"environment": {name: _literal(it) for name, it in variables.items()}}
        if self._command:
            changes["command"] = [*map(_literal, self._command)]
        file = self._project.files[0].with_name(f"{self.name}.changes.yaml")
        write(file, {"services": {self.name: changes}})
        self._project.run("up", how, "--no-deps", "--no-build", self.name, more=[file])


def _literal(text: str | None) -> str:
    """A later file cannot take a variable away, only empty it."""
    return (text or "").replace("$", "$$")


def controlled(
    project: Project, config: Config, kind: type[StartedByCompose]
) -> Mapping[str, ProjectContainer]:
    """The project's containers. The engine starts all that it can, which is much quicker."""
    return {
        name: kind(name, it.container, project)
        if needs_compose(name, config)
        else ProjectContainer(name, it.container, project.guardian)
        for name, it in containers_of(project.name).items()
    }
