"""A container's variables are fixed, so other variables need a second container like it."""

from collections.abc import Mapping
from typing import Any

from docker.models.containers import Container as DockerContainer

from .containers import (
    ONE_OFF_LABEL,
    PROJECT_LABEL,
    RUN_LABEL,
    Container,
    engine,
    engine_errors,
    environment_of,
)
from .guardian import Guardian
from .removal import making_containers

# None takes a variable away.
Variables = Mapping[str, str | None]


class ProjectContainer(Container):
    """A container of a Compose project. A twin stands in for it while its variables differ."""

    def __init__(self, name: str, container: DockerContainer, guardian: Guardian) -> None:
        super().__init__(name, container)
        self.usual = container
        self._guardian = guardian
        self._wanted: Variables = {}
        self._in_effect: Variables = {}

    def override(self, variables: Variables) -> None:
        """Takes effect at the next start."""
        self._wanted = dict(variables)

    @property
    def overridden(self) -> bool:
        return bool(self._in_effect)

    def alter(self, variables: Variables, command: list[str] | None) -> None:
        """Changes it for good, before its first start."""
        self.usual = self.container = self._twin(variables, command)

    def another(self, variables: Variables) -> Container:
        """A one-shot container like this one."""
        return Container(self.name, self._twin(variables, in_its_place=False))

    def _start(self) -> None:
        if self._wanted != self._in_effect:
            with engine_errors(f"replace {self.name}"):
                if self.container is not self.usual:
                    self.container.remove()
                self.container = self.usual
                self.container.reload()
            if self._wanted:
                self.container = self._twin(self._wanted)
            self._in_effect = self._wanted
        super()._start()

    def _twin(
        self, variables: Variables, command: list[str] | None = None, in_its_place: bool = True
    ) -> DockerContainer:
        attrs = self.usual.attrs
        run_id, host = self._guardian.run_id, attrs["HostConfig"]
        environment = {**environment_of(self.usual), **variables}
        endpoints = [
            (name, _endpoint(settings, attrs["Name"], in_its_place))
            for name, settings in attrs["NetworkSettings"]["Networks"].items()
        ]
        config = attrs["Config"] | {
            "Image": attrs["Image"],
            "Cmd": command or attrs["Config"]["Cmd"],
            "Env": [f"{name}={value}" for name, value in environment.items() if value is not None],
            "Healthcheck": {"Test": ["NONE"]},
            # Compose must not take it for one of the project's own.
            "Labels": attrs["Config"]["Labels"]
            | {RUN_LABEL: run_id, PROJECT_LABEL: run_id, ONE_OFF_LABEL: "True"},
            "NetworkingConfig": {"EndpointsConfig": dict(endpoints[:1])},
            "HostConfig": host
            | {
                # Podman gives the kind of network here, not its name.
                "NetworkMode": endpoints[0][0] if endpoints else host["NetworkMode"],
                "VolumesFrom": [attrs["Id"]],
                "Binds": [],
                "Mounts": [it for it in host.get("Mounts") or [] if it["Type"] == "tmpfs"],
                "Links": [],
                "PortBindings": host["PortBindings"] if in_its_place else {},
                "RestartPolicy": {"Name": "no"},
            },
        }
        with making_containers(self._guardian), engine_errors(f"make a twin of {self.name}"):
            api: Any = engine().api
            made = api.create_container_from_config(config)["Id"]
            for network, endpoint in endpoints[1:]:
                api.connect_container_to_network(
                    made,
                    network,
                    aliases=endpoint.get("Aliases"),
                    ipv4_address=(endpoint.get("IPAMConfig") or {}).get("IPv4Address"),
                )
            return engine().containers.get(made)


def _endpoint(settings: dict[str, Any], container_name: str, in_its_place: bool) -> dict[str, Any]:
    place = {
        "Aliases": [*(settings.get("Aliases") or []), container_name.lstrip("/")],
        "IPAMConfig": settings.get("IPAMConfig"),
    }
    return {"Links": settings.get("Links")} | (place if in_its_place else {})
