"""Rewrites a Compose configuration so that running it touches nothing of its owner's."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

from ..errors import CannotRun
from .containers import RUN_LABEL
from .parts import STORES
from .ports import LOOPBACK
from .project import CONTAINER_PORTS

Config = dict[str, Any]

NEEDED = (*CONTAINER_PORTS, "seed")


def isolate(config: Config, run_id: str, ports: Mapping[str, int]) -> Config:
    """`config` is what `compose config` printed: merged, interpolated and with absolute paths."""
    services = config.get("services") or {}
    if missing := [name for name in NEEDED if name not in services]:
        raise CannotRun(f"The Compose file has no service {', '.join(missing)}.")
    label = {RUN_LABEL: run_id}
    # Declared anew, so that a fixed name, `external` or a host device cannot lead to the owner's.
    volumes = {name: {"labels": label} for name in config.get("volumes") or {}}
    networks = {name: {"labels": label} for name in ["default", *(config.get("networks") or {})]}
    built: set[str] = set()
    isolated = {}
    for name in _with_dependencies(services):
        service = isolated[name] = dict(services[name])
        if service.get("network_mode"):
            raise CannotRun(f"{name} sets network_mode, so it cannot get ports of its own.")
        for key in ("container_name", "restart", "deploy", "scale", "profiles", "pull_policy"):
            service.pop(key, None)
        service["labels"] = {**(service.get("labels") or {}), **label}
        published = [f"{LOOPBACK}:{ports[name]}:{CONTAINER_PORTS[name]}"] if name in ports else []
        service["ports"] = published
        if service.get("networks"):
            service["networks"] = {
                network: {"aliases": (options or {}).get("aliases", [])}
                for network, options in service["networks"].items()
            }
        # Others may know a container by the name that it has just lost.
        if alias := services[name].get("container_name"):
            for options in service.setdefault("networks", {"default": {"aliases": []}}).values():
                options["aliases"] = [*options["aliases"], alias]
        if name in STORES:
            service["volumes"] = list(filter(_harmless, service.get("volumes") or []))
        _rename_image(service, services, built)
    kept = {key: config[key] for key in ("version", "secrets", "configs") if key in config}
    return kept | {"services": isolated, "volumes": volumes, "networks": networks}


def _with_dependencies(services: Config) -> list[str]:
    """Dashboards, load generators and the like are left out, unless the stack depends on them."""
    names = list(NEEDED)
    for name in names:
        names += [it for it in services[name].get("depends_on") or {} if it not in names]
    return names


def _harmless(mount: str | Config) -> bool:
    """False for a host folder in which a store would keep its data."""
    if isinstance(mount, str):
        source, _, rest = mount.partition(":")
        mount = {"type": "bind" if source.startswith("/") else "", "target": rest.split(":")[0]}
    target: str = mount["target"]
    configures = target.startswith(("/docker-entrypoint", "/etc/", "/usr/local/etc/"))
    return mount["type"] != "bind" or configures or target.endswith((".conf", ".sh"))


def _rename_image(service: Config, originals: Config, built: set[str]) -> None:
    """Builds each distinct image once, under a name that leaves the owner's tags alone."""
    builds = {it["image"]: it["build"] for it in originals.values() if {"image", "build"} <= {*it}}
    build = service.pop("build", None) or builds.get(service.get("image"))
    if build:
        digest = hashlib.sha256(json.dumps(build, sort_keys=True).encode()).hexdigest()[:12]
        service["image"] = f"ledgerline-build-{digest}"
        if digest not in built:
            built.add(digest)
            service["build"] = {key: value for key, value in build.items() if key != "tags"}
