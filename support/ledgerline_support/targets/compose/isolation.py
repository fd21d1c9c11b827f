"""Rewrites a Compose configuration so that running it touches nothing of its owner's."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from docker.utils.ports import split_port

from ledgerline_support.stack.parts import STORES
from ledgerline_support.stack.ports import LOOPBACK
from ledgerline_support.targets.control.containers import RUN_LABEL
from ledgerline_support.targets.control.project import CONTAINER_PORTS

from .mounts import FolderCopy, isolated_mounts
from .selection import NEEDED
from .tool import Config

# These would collide with the owner's containers, lead to them, or undo a fault.
_DROPPED = (
    "container_name",
    # The suite keeps the order itself. Compose 1 would wait on containers that it is not to start.
    "depends_on",
    "deploy",
    "external_links",
    "mac_address",
    "profiles",
    "pull_policy",
    "scale",
    "tty",
)
_KEPT_SECTIONS = ("version", "secrets", "configs", "models")


@dataclass(frozen=True)
class Port:
    service: str
    inner: int
    # The host port in the owner's file, if it names one, and the one in the copy.
    theirs: int | None
    ours: int


@dataclass
class Isolated:
    config: Config = field(default_factory=dict)
    ports: list[Port] = field(default_factory=list)
    # For each folder to copy, a service and the path at which that mounts it.
    copies: dict[FolderCopy, tuple[str, str]] = field(default_factory=dict)


def isolate(config: Config, folder: Path, run_id: str, free_port: Callable[[], int]) -> Isolated:
    """`config` is what `compose config` printed, with only the services that are to run."""
    isolated = Isolated()
    label = {RUN_LABEL: run_id}
    services = {}
    for name, original in config["services"].items():
        service = {key: value for key, value in original.items() if key not in _DROPPED}
        service |= {
            "labels": {**(original.get("labels") or {}), **label},
            "volumes": isolated_mounts(name, original, folder, isolated.copies),
            # Another driver may not be readable, or may send the lines to the owner's log store.
            "logging": {"driver": "json-file"},
            "ports": [],
        }
        if "network_mode" not in original:
            ports = [Port(name, *it, free_port()) for it in _published(name, original).items()]
            isolated.ports += ports
            service["ports"] = [f"{LOOPBACK}:{it.ours}:{it.inner}" for it in ports]
            service["networks"] = _networks(original)
            # A stopped service's name then fails at once, and is not asked of the host's resolver.
            service = {"dns_opt": ["ndots:1"], "dns_search": "."} | service
        if name in NEEDED:
            service.pop("restart", None)
        if name in STORES:
            # The suite asks them itself, and each check would start a process.
            service["healthcheck"] = {"disable": True}
        if limits := (original.get("deploy") or {}).get("resources"):
            service["deploy"] = {"resources": limits}
        services[name] = service
    services["postgres"]["environment"] = _without_sync(services["postgres"].get("environment"))
    volumes = [*(config.get("volumes") or {}), *(it.volume for it in isolated.copies)]
    isolated.config = {key: config[key] for key in _KEPT_SECTIONS if key in config} | {
        "services": services,
        # Declared anew, so that a fixed name, `external` or a device cannot lead to the owner's.
        "volumes": {name: {"labels": label} for name in volumes},
        "networks": {
            name: {"labels": label} for it in services.values() for name in it.get("networks", {})
        },
    }
    return isolated


def _published(name: str, service: Config) -> dict[int, int | None]:
    """The owner's host port for each TCP port that the copy publishes."""
    found: dict[int, int | None] = {}
    for port in service.get("ports") or []:
        if isinstance(port, dict):
            pairs = [(f"{port['target']}/{port.get('protocol', 'tcp')}", port.get("published"))]
        else:
            inner, outer = split_port(str(port))
            pairs = list(zip(inner, outer or [None] * len(inner), strict=False))
        for target, host in pairs:
            number = str(host[1] if isinstance(host, tuple) else host)
            if (inside := target.removesuffix("/tcp")).isdigit():
                found[int(inside)] = int(number) if number.isdigit() else None
    if name in CONTAINER_PORTS:
        return {CONTAINER_PORTS[name]: found.get(CONTAINER_PORTS[name])}
    return {} if name == "seed" else found


def _networks(service: Config) -> Config:
    """Without fixed addresses. Others may know the container by the name that it has lost."""
    lost = [service["container_name"]] if "container_name" in service else []
    return {
        network: {"aliases": [*(options or {}).get("aliases", []), *lost]}
        for network, options in (service.get("networks") or {"default": None}).items()
    }


def _without_sync(environment: Config | None) -> Config:
    given = (environment or {}).get("POSTGRES_INITDB_ARGS") or ""
    return (environment or {}) | {"POSTGRES_INITDB_ARGS": f"{given} --no-sync".strip()}
