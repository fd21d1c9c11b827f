"""Rewrites a Compose configuration so that running it touches nothing of its owner's."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import urlsplit

from ledgerline_contracts import SERVICES
from ledgerline_contracts.services import url_variable
from ledgerline_support.common.errors import CannotRun
from ledgerline_support.stack.addresses import checked
from ledgerline_support.stack.parts import STORES
from ledgerline_support.stack.ports import LOOPBACK
from ledgerline_support.targets.control.containers import RUN_LABEL
from ledgerline_support.targets.control.project import CONTAINER_PORTS

Config = dict[str, Any]

NEEDED = (*CONTAINER_PORTS, "seed")
ADDRESS_VARIABLES = ("POSTGRES_DSN", "REDIS_URL", *map(url_variable, SERVICES))
BUILT_PREFIX = "ledgerline-build"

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
    "restart",
    "scale",
    "tty",
)
_DATA_FOLDERS = ("/var/lib/postgresql", "/var/lib/redis", "/data", "/bitnami")


def isolate(config: Config, run_id: str, ports: Mapping[str, int]) -> Config:
    """`config` is what `compose config` printed: merged, interpolated and with absolute paths."""
    originals = config.get("services") or {}
    if missing := [name for name in NEEDED if name not in originals]:
        raise CannotRun(f"The Compose file has no service {', '.join(missing)}.")
    label = {RUN_LABEL: run_id}
    services = {}
    for name in _with_dependencies(originals):
        original = originals[name]
        _require_separable(name, original)
        service = {key: value for key, value in original.items() if key not in _DROPPED}
        published = [f"{LOOPBACK}:{ports[name]}:{CONTAINER_PORTS[name]}"] if name in ports else []
        service |= {
            "labels": {**(original.get("labels") or {}), **label},
            "ports": published,
            "networks": _networks(original),
            "volumes": [_mount(it, name, original) for it in original.get("volumes") or []],
            # Another driver may not be readable, or may send the lines to the owner's log store.
            "logging": {"driver": "json-file"},
        }
        if name in STORES:
            # The suite asks them itself, and each check would start a process.
            service["healthcheck"] = {"disable": True}
        if limits := (original.get("deploy") or {}).get("resources"):
            service["deploy"] = {"resources": limits}
        # The name of a stopped service then fails at once, and is not asked of the host's resolver.
        services[name] = {"dns_opt": ["ndots:1"], "dns_search": "."} | service
    _require_own_addresses(services)
    _rename_images(services, originals)
    return {key: config[key] for key in ("version", "secrets", "configs") if key in config} | {
        "services": services,
        # Declared anew, so that a fixed name, `external` or a device cannot lead to the owner's.
        "volumes": {name: {"labels": label} for name in config.get("volumes") or {}},
        "networks": {
            name: {"labels": label} for it in services.values() for name in it["networks"]
        },
    }


def dependencies(service: Config) -> dict[str, str]:
    """The condition on which it waits for each. Compose 1 does not spell out the implied ones."""
    shared = [it.removeprefix("service:") for it in service.get("volumes_from") or []]
    implied = [it.partition(":")[0] for it in [*(service.get("links") or []), *shared]]
    stated = {name: how["condition"] for name, how in (service.get("depends_on") or {}).items()}
    return dict.fromkeys(implied, "service_started") | stated


def _with_dependencies(services: Config) -> list[str]:
    """Dashboards, load generators and the like are left out, unless the stack depends on them."""
    names = list(NEEDED)
    for name in names:
        names += [it for it in dependencies(services[name]) if it in services and it not in names]
    return names


def _require_separable(name: str, service: Config) -> None:
    if service.get("network_mode"):
        raise CannotRun(f"{name} sets network_mode, so it cannot get ports of its own.")
    if any(it.startswith("container:") for it in service.get("volumes_from") or []):
        raise CannotRun(f"{name} takes volumes_from a container that is not the suite's to use.")


def _networks(service: Config) -> Config:
    """Without fixed addresses. Others may know the container by the name that it has lost."""
    lost = [service["container_name"]] if "container_name" in service else []
    return {
        network: {"aliases": [*(options or {}).get("aliases", []), *lost]}
        for network, options in (service.get("networks") or {"default": None}).items()
    }


def _mount(mount: str | Config, name: str, service: Config) -> str | Config:
    """A host path becomes read-only, or a new volume where a store would keep its data there."""
    if isinstance(mount, str):
        if not mount.startswith("/") or ":" not in mount:
            return mount
        source, target, *modes = mount.split(":")
        kept = [it for mode in modes for it in mode.split(",") if it not in ("rw", "ro")]
        read_only: str | Config = f"{source}:{target}:{','.join(['ro', *kept])}"
    elif mount["type"] == "bind":
        target, read_only = mount["target"], mount | {"read_only": True}
    else:
        return mount
    if name in STORES and _holds_data(PurePosixPath(target), service):
        return {"type": "volume", "target": target}
    return read_only


def _holds_data(target: PurePosixPath, store: Config) -> bool:
    chosen = (store.get("environment") or {}).get("PGDATA")
    folders = [PurePosixPath(it) for it in (*_DATA_FOLDERS, chosen) if it]
    return target.suffix != ".conf" and any(
        target.is_relative_to(folder) or folder.is_relative_to(target) for folder in folders
    )


def _require_own_addresses(services: Config) -> None:
    """An address from the owner's .env file would have the run write to the owner's stack."""
    own = {"localhost", LOOPBACK, *services}
    for service in services.values():
        own |= {service.get("hostname", "")}
        own |= {link.rpartition(":")[2] for link in service.get("links") or []}
        own |= {alias for it in service["networks"].values() for alias in it["aliases"]}
    for name in NEEDED:
        for variable, url in (services[name].get("environment") or {}).items():
            if variable in ADDRESS_VARIABLES and url:
                host = urlsplit(checked(variable, url)).hostname
                if host not in {it.lower() for it in own}:
                    raise CannotRun(
                        f"{name}'s {variable} leads to {host}, which is not one of the services "
                        "that the suite starts. To judge a running stack, use --attach."
                    )


def _rename_images(services: Config, originals: Config) -> None:
    """Builds each distinct image once, under a name that leaves the owner's tags alone."""
    builds = {it["image"]: it["build"] for it in originals.values() if {"image", "build"} <= {*it}}
    built = set()
    for service in services.values():
        if build := service.pop("build", None) or builds.get(service.get("image")):
            recipe = json.dumps([build, service.get("platform")], sort_keys=True)
            service["image"] = f"{BUILT_PREFIX}-{hashlib.sha256(recipe.encode()).hexdigest()[:12]}"
            if recipe not in built:
                built.add(recipe)
                service["build"] = {
                    key: value for key, value in build.items() if key not in ("tags", "cache_to")
                }
