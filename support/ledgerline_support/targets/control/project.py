"""The containers of a Compose project, as parts of a stack."""

import re
from collections.abc import Mapping

from docker.models.containers import Container as DockerContainer

from ledgerline_contracts import SERVICES, Service
from ledgerline_contracts.services import DEFAULT_PORTS, DEFAULT_POSTGRES_DSN, DEFAULT_REDIS_URL
from ledgerline_support.common.errors import CannotRun, Skipped
from ledgerline_support.stack.addresses import Addresses, checked, on_loopback, with_database
from ledgerline_support.stack.parts import STORES, Part
from ledgerline_support.stack.ports import LOOPBACK
from ledgerline_support.stack.stack import Stack

from .container_insides import ContainerInsides
from .containers import (
    ONE_OFF_LABEL,
    PROJECT_LABEL,
    Container,
    engine,
    engine_errors,
    environment_of,
)
from .route import NO_ROUTE, Route, find_route
from .twins import ProjectContainer

CONTAINER_PORTS: dict[str, int] = {
    **{str(service): port for service, port in DEFAULT_PORTS.items()},
    "postgres": 5432,
    "redis": 6379,
}
SERVICE_LABEL = "com.docker.compose.service"
_REFERENCE_LABEL = "ledgerline.reference"
_REFERENCE_MODULES = {"ledgerline_reference", "ledgerline_instrumented"}
_EXPORTER = re.compile("OTEL_EXPORTER_.*ENDPOINT|OTEL_(TRACES|METRICS|LOGS)_EXPORTER")


def find_containers(project: str, *labels: str) -> list[DockerContainer]:
    wanted = [f"{PROJECT_LABEL}={project}", f"{ONE_OFF_LABEL}=False", *labels]
    with engine_errors("list containers"):
        return engine().containers.list(all=True, filters={"label": wanted}, ignore_removed=True)


def containers_of(project: str) -> dict[str, Container]:
    found = find_containers(project)
    names = [container.labels[SERVICE_LABEL] for container in found]
    if missing := [name for name in CONTAINER_PORTS if name not in names]:
        raise CannotRun(
            f"The Compose project {project!r} has no container for {', '.join(missing)}."
            if names
            else f"No Compose project {project!r} has containers. `docker compose ls` names them."
        )
    if scaled := sorted({name for name in CONTAINER_PORTS if names.count(name) > 1}):
        raise CannotRun(f"{', '.join(scaled)} must be one container each, not several.")
    return {name: Container(name, it) for name, it in zip(names, found, strict=True)}


def addresses_of(containers: Mapping[str, Container]) -> Addresses:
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


def use_containers(stack: Stack, containers: Mapping[str, ProjectContainer]) -> None:
    """Gives `stack` all that a project's containers can show."""
    stack.parts = {name: containers[name] for name in (*STORES, *SERVICES)}
    stack.insides = {it: ContainerInsides(containers[it], containers) for it in SERVICES}
    stack.reference_services = [it for it in SERVICES if _is_reference(containers[it])]
    stack.exporters = lambda: [
        f"{name} is set in {service}"
        for service in SERVICES
        for name, value in containers[service].environment.items()
        if _EXPORTER.fullmatch(name) and value.lower() not in ("", "none")
    ]
    if "seed" in containers:
        stack.seeder = lambda database, seed: _second_seed(containers["seed"], database, seed)


def open_route(stack: Stack, containers: Mapping[str, ProjectContainer]) -> Route | None:
    """Lets scenarios point services at the suite. Postgres must be running."""
    route = find_route(containers["postgres"])
    stack.suite_host = route.listen if route else LOOPBACK
    stack.out_of_reach = "" if route else NO_ROUTE

    def override(service: Service, variables: Mapping[str, str]) -> None:
        container = containers[service]
        if route:
            variables = route.translate(variables, environment_of(container.usual))
        elif any(f"{stack.suite_host}:" in it for it in variables.values()):
            raise Skipped(NO_ROUTE)
        container.override(variables)

    stack.override = override
    return route


def _is_reference(container: Container) -> bool:
    """The label alone would not do: an image built on the reference's inherits it."""
    config = container.container.attrs["Config"]
    runs_it = any(word in _REFERENCE_MODULES for word in config["Cmd"] or [])
    return runs_it and _REFERENCE_LABEL in config["Labels"]


def _second_seed(seed: ProjectContainer, database: str, value: str) -> Part:
    dsn = environment_of(seed.usual).get("POSTGRES_DSN")
    if not dsn:
        raise CannotRun("The seed container has no POSTGRES_DSN in its environment.")
    return seed.another({"POSTGRES_DSN": with_database(dsn, database), "SEED": value})
