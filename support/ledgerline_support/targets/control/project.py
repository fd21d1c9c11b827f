"""The containers of a Compose project, as parts of a stack."""

import re
from typing import Any

from ledgerline_contracts import SERVICES
from ledgerline_contracts.services import DEFAULT_PORTS, DEFAULT_POSTGRES_DSN, DEFAULT_REDIS_URL
from ledgerline_support.common.errors import CannotRun
from ledgerline_support.stack.addresses import Addresses, checked, on_loopback, with_database
from ledgerline_support.stack.parts import STORES, Part
from ledgerline_support.stack.ports import LOOPBACK
from ledgerline_support.stack.stack import Stack

from .containers import RUN_LABEL, Container, engine, engine_errors
from .guardian import Guardian

CONTAINER_PORTS: dict[str, int] = {
    **{str(service): port for service, port in DEFAULT_PORTS.items()},
    "postgres": 5432,
    "redis": 6379,
}
_REFERENCE_LABEL = "ledgerline.reference"
_EXPORTER = re.compile("OTEL_EXPORTER_.*ENDPOINT|OTEL_(TRACES|METRICS|LOGS)_EXPORTER")


def containers_of(project: str) -> dict[str, Container]:
    labels = [f"com.docker.compose.project={project}", "com.docker.compose.oneoff=False"]
    with engine_errors("list containers"):
        found = engine().containers.list(all=True, filters={"label": labels}, ignore_removed=True)
    names = [container.labels["com.docker.compose.service"] for container in found]
    if missing := [name for name in CONTAINER_PORTS if name not in names]:
        raise CannotRun(
            f"The Compose project {project!r} has no container for {', '.join(missing)}."
            if names
            else f"No Compose project {project!r} has containers. `docker compose ls` names them."
        )
    if scaled := sorted({name for name in CONTAINER_PORTS if names.count(name) > 1}):
        raise CannotRun(f"{', '.join(scaled)} must be one container each, not several.")
    return {name: Container(name, it) for name, it in zip(names, found, strict=True)}


def addresses_of(containers: dict[str, Container]) -> Addresses:
    """The ports that the project publishes, with the credentials that its ledger uses."""
    ledger = containers["ledger"].environment

    def store(name: str, variable: str, default: str) -> str:
        url = checked(variable, ledger.get(variable, default))
        return on_loopback(url, _published_port(containers[name]))

    return Addresses(
        {it: f"http://{LOOPBACK}:{_published_port(containers[it])}" for it in SERVICES},
        store("postgres", "POSTGRES_DSN", DEFAULT_POSTGRES_DSN),
        store("redis", "REDIS_URL", DEFAULT_REDIS_URL),
    )


def _published_port(container: Container) -> int:
    inner = CONTAINER_PORTS[container.name]
    bindings = container.container.attrs["HostConfig"]["PortBindings"] or {}
    for binding in bindings.get(f"{inner}/tcp") or []:
        # A port that Docker chose would change whenever the suite restarts the container.
        if binding["HostPort"].isdigit() and binding["HostPort"] != "0":
            return int(binding["HostPort"])
    raise CannotRun(
        f"{container.name} must publish port {inner} on a fixed host port, such as "
        f'"{LOOPBACK}:{inner}:{inner}". With --compose FILE the suite publishes the ports itself.'
    )


def use_containers(stack: Stack, containers: dict[str, Container], guardian: Guardian) -> None:
    """Gives `stack` all that a project's containers can show."""
    stack.parts = {name: containers[name] for name in (*STORES, *SERVICES)}
    stack.reference_services = [it for it in SERVICES if _is_reference(containers[it])]
    stack.exporters = lambda: [
        f"{name} is set in {service}"
        for service in SERVICES
        for name, value in containers[service].environment.items()
        if _EXPORTER.fullmatch(name) and value.lower() not in ("", "none")
    ]
    if "seed" in containers:
        stack.seeder = lambda database, seed: _twin(containers["seed"], database, seed, guardian)


def _is_reference(container: Container) -> bool:
    """The label alone would not do: an image built on the reference's inherits it."""
    config = container.container.attrs["Config"]
    return _REFERENCE_LABEL in config["Labels"] and "ledgerline_reference" in (config["Cmd"] or [])


def _twin(original: Container, database: str, seed: str, guardian: Guardian) -> Part:
    """A new container like the project's seed, aimed at another database."""
    attrs: dict[str, Any] = original.container.attrs
    dsn = original.environment.get("POSTGRES_DSN")
    if not dsn:
        raise CannotRun("The seed container has no POSTGRES_DSN in its environment.")
    guardian.watch_containers()
    aim = {"POSTGRES_DSN": with_database(dsn, database), "SEED": seed}
    with engine_errors("create a second seed container"):
        twin = engine().containers.create(
            attrs["Image"],
            attrs["Config"]["Cmd"],
            entrypoint=attrs["Config"]["Entrypoint"],
            working_dir=attrs["Config"]["WorkingDir"],
            user=attrs["Config"]["User"],
            environment=original.environment | aim,
            network=attrs["HostConfig"]["NetworkMode"],
            volumes_from=[attrs["Id"]],
            healthcheck={"test": ["NONE"]},
            # An image that Compose built carries its project's labels, which must not stick.
            labels={RUN_LABEL: guardian.run_id, "com.docker.compose.project": guardian.run_id},
        )
    return Container("seed", twin)
