"""Which of a project's services run in the copy: all that can do so without touching anything."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from ledgerline_support.common.errors import CannotRun
from ledgerline_support.stack.addresses import checked
from ledgerline_support.stack.ports import LOOPBACK
from ledgerline_support.targets.control.project import CONTAINER_PORTS
from ledgerline_support.targets.target import Announce

from .mounts import long_form
from .tool import ADDRESS_VARIABLES, Config

NEEDED = (*CONTAINER_PORTS, "seed")
_AUTHORITY = re.compile(r"://(?:[^/?#\s]*@)?([^/?#\s]*)")
_HOST_PARAMETER = re.compile(r"[?&]host(?:addr)?=([^&]*)")
_STORE_URL = re.compile(r"(jdbc:)?(postgres(ql)?|rediss?)(\+\w+)?://")
_STORE_HOST = re.compile("(PG|POSTGRES_|REDIS_|DB_|DATABASE_)HOST(ADDR)?")
_HOST_SOCKETS = re.compile(r".*\.sock|(/var)?/run/?")


class Selection:
    def __init__(self, services: Config, announce: Announce) -> None:
        if missing := [name for name in NEEDED if name not in services]:
            raise CannotRun(f"The Compose file has no service {', '.join(missing)}.")
        self._announce = announce
        # Without these there is no stack to judge.
        self.required = with_dependencies(services, NEEDED)
        self.services = {
            name: it for name, it in services.items() if name in self.required or _replicas(it)
        }
        for name, service in services.items():
            if reason := _inseparable(service) or (name not in self.required and _unsafe(service)):
                self.leave_out(name, reason)
        self._keep_addresses_inside()

    def leave_out(self, name: str, reason: str) -> None:
        """Takes along what depends on it, and refuses the project if the stack does."""
        if name in self.required:
            raise CannotRun(f"{name} {reason}")
        if self.services.pop(name, None) is None:
            return
        self._announce(f"Left out of the copy: {name} {reason}")
        for other, service in list(self.services.items()):
            if name in dependencies(service):
                self.leave_out(other, f"depends on {name}.")

    def _keep_addresses_inside(self) -> None:
        """An address from the owner's .env file would have the run write to the owner's stack."""
        own = _own_names(self.services)
        for name, service in list(self.services.items()):
            environment = dict(service.get("environment") or {})
            inside = own - {it.lower() for it in _extra_hosts(service)}
            for variable, value in list(environment.items()):
                host = next((it for it in _hosts(variable, value or "") if it not in inside), None)
                leads = f"{variable} leads to {host}, which is not one of the project's services."
                if host and name in NEEDED and variable in ADDRESS_VARIABLES:
                    raise CannotRun(f"{name}'s {leads} To judge a running stack, use --attach.")
                if host and name in NEEDED:
                    self._announce(f"Left out of the copy: {name}'s {leads}")
                    del environment[variable]
                    self.services[name] = service | {"environment": environment}
                elif host:
                    self.leave_out(name, f"could write elsewhere: its {leads}")
                elif value and name in NEEDED and variable in ADDRESS_VARIABLES:
                    checked(variable, value)


def dependencies(service: Config) -> dict[str, str]:
    """The condition on which it waits for each. Compose 1 does not spell out the implied ones."""
    shared = [it.removeprefix("service:") for it in service.get("volumes_from") or []]
    implied = [it.partition(":")[0] for it in [*(service.get("links") or []), *shared]]
    stated = {
        name: how["condition"]
        for name, how in (service.get("depends_on") or {}).items()
        if how.get("required", True)
    }
    return dict.fromkeys(implied, "service_started") | stated


def with_dependencies(services: Config, roots: Iterable[str]) -> list[str]:
    names = list(roots)
    for name in names:
        names += [it for it in dependencies(services[name]) if it in services and it not in names]
    return names


def _replicas(service: Config) -> int:
    return int(service.get("scale", (service.get("deploy") or {}).get("replicas", 1)))


def _inseparable(service: Config) -> str:
    if service.get("network_mode", "none") != "none":
        return "sets network_mode, so it cannot get ports of its own."
    if any(it.startswith("container:") for it in service.get("volumes_from") or []):
        return "takes volumes_from a container that is not the suite's to use."
    if "provider" in service:
        return "has a provider, so it is no container that can be copied."
    return ""


def _unsafe(service: Config) -> str:
    """Why it could reach the owner's containers or machine, as a log shipper or an updater does."""
    for key in ("privileged", "devices", "use_api_socket", "pid"):
        if service.get(key):
            return f"sets {key}, so it could act outside the copy."
    for mount in map(long_form, service.get("volumes") or []):
        if mount["type"] == "bind" and _HOST_SOCKETS.fullmatch(mount["source"]):
            return f"mounts {mount['source']}, so it could act outside the copy."
    return ""


def _own_names(services: Config) -> set[str]:
    own = {"localhost", LOOPBACK, "::1", "0.0.0.0", *services}
    for service in services.values():
        own |= {service.get("hostname", ""), service.get("container_name", "")}
        own |= {link.rpartition(":")[2] for link in service.get("links") or []}
        for options in (service.get("networks") or {}).values():
            own |= {*(options or {}).get("aliases", [])}
    return {it.lower() for it in own}


def _extra_hosts(service: Config) -> list[str]:
    return [re.split("[:=]", it)[0] for it in service.get("extra_hosts") or []]


def _hosts(variable: str, value: str) -> Iterator[str]:
    """Those that a variable names, if it is the address of a service or a store."""
    if _STORE_HOST.fullmatch(variable):
        places = [value]
    elif variable in ADDRESS_VARIABLES or _STORE_URL.match(value):
        places = [*_AUTHORITY.findall(value)[:1], *_HOST_PARAMETER.findall(value)]
    else:
        return
    for place in (it for listed in places for it in unquote(listed).split(",")):
        # A path is a socket in the container itself.
        if place and not place.startswith("/"):
            yield re.sub(r":\d*$", "", place).strip("[]").lower()
