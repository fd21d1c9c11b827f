"""Leaves the seed and the services no way out of the copy until they are seen to use its stores.

A program may take an address from a file of its own. Each is given one more network, whose gateway
does not exist and takes its default route. All else is as it will be, so the fence can go while
the program runs.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from docker.models.networks import Network

from ledgerline_contracts import Service
from ledgerline_support.common.errors import CannotRun
from ledgerline_support.common.waiting import wait_until
from ledgerline_support.stack.own_stores import ADVICE, require_own_addresses, telemetry_ports
from ledgerline_support.stack.stack import Stack
from ledgerline_support.targets.control.containers import (
    RUN_LABEL,
    Container,
    engine,
    engine_errors,
    side_by_side,
)
from ledgerline_support.targets.control.project import CONTAINER_PORTS

# These would go on trying for a minute.
NO_RETRIES = {"npm_config_fetch_retries": "0", "PIP_RETRIES": "0"}
_DOWNLOAD = re.compile(
    r"(?i)\b(download(ing|ed)?|registry|no matching distribution|service index|curl|wget"
    r"|(failed to|could not|unable to) (fetch|transfer|resolve (all|dependenc|plugin)\w*))\b"
)
_EXPORT = re.compile(r"(?i)\b(otlp|grpc|collector|loki|pyroscope|4317|4318)\b")
_STORE_PORT = re.compile(r"\b(5432|6379)\b")
_STORE = re.compile("(?i)postgres|redis|sql|database")
# Lines of /proc/net: a TCP connection that waits for its answer, and a question to a name server
# that is not on loopback.
_CONNECTING = re.compile(r"^ *\d+: \S+ \w+:(\w{4}) 02 ", re.MULTILINE)
_ASKING_A_NAME = re.compile(r"^ *\d+: \S+ \w+(?<!7F):0035 ", re.MULTILINE)
_KINDS = ("tcp", "udp")
_RETRY_SECONDS = 3


class NeedsOutside(Exception):
    """The named program failed for want of a download or a collector. The fence must go."""


def fence_network(run_id: str) -> Network | None:
    from testcontainers.core.docker_client import is_podman

    if is_podman():
        return None
    with engine_errors("make a network"):
        # Of a container's networks, the one whose name sorts first has the default route.
        return engine().networks.create(
            f"{run_id}-fence",
            options={"com.docker.network.bridge.inhibit_ipv4": "true"},
            labels={RUN_LABEL: run_id},
        )


class Fence:
    """Without a network it stops nothing."""

    def __init__(self, network: Network | None, containers: Mapping[str, Container]) -> None:
        self._network, self._containers = network, containers

    @contextmanager
    def around(self, names: Collection[str]) -> Iterator[None]:
        """For containers that have not started yet. After a failure they stay fenced."""
        network, inside = self._network, [self._containers[it] for it in names]
        if not network or not all(map(self._address, inside)):
            yield
            return
        with engine_errors("fence the containers"):
            side_by_side(lambda it: network.connect(it.container), inside)
        try:
            yield
        except CannotRun as failure:
            raise _explained(failure, inside) from None
        with engine_errors("take the fence away"):
            side_by_side(lambda it: network.disconnect(it.container), inside)
        side_by_side(Container.state, inside)

    def start_services(self, stack: Stack, names: list[Service], patience: float) -> None:
        """Their published ports work only without the fence, so it needs a direct way to them."""
        parts, published = [self._containers[it] for it in names], stack.addresses
        if not self._network:
            stack.start(names, patience)
            require_own_addresses(stack, names)
            return
        with self.around(names):
            side_by_side(lambda it: it.start(), parts)
            side_by_side(Container.state, parts)
            direct = {
                name: f"http://{address}:{CONTAINER_PORTS[name]}"
                for name, part in zip(names, parts, strict=True)
                if (address := self._address(part)["IPAddress"])
            }
            stack.addresses = replace(published, urls={**published.urls, **direct})
            try:
                stack.await_answers([*parts], patience)
                require_own_addresses(stack, names, self._tries_to_leave)
            finally:
                stack.addresses = published
        stack.await_answers([*parts], patience)

    def _address(self, part: Container) -> dict[str, str]:
        joined = part.container.attrs["NetworkSettings"]["Networks"]
        fence = self._network.name if self._network else ""
        return next((it for name, it in joined.items() if name not in (fence, "none")), {})

    def _tries_to_leave(self, service: Service) -> str:
        """A sign that the service calls something outside that is not known for telemetry."""
        part = self._containers[service]
        tables, variables = Path(f"/proc/{part.state()['Pid']}/net"), part.environment
        exported = [it for name, it in variables.items() if re.match("OTEL_.*ENDPOINT", name)]
        hosts = {urlsplit(it if "//" in it else f"//{it}").hostname or "" for it in exported}
        exports_by_name = any(re.search("[a-z]", it) for it in hosts - {*self._containers})

        def sign() -> str:
            with suppress(OSError):
                tcp, udp = ("".join(map(Path.read_text, tables.glob(f"{it}*"))) for it in _KINDS)
                ports = {int(it, 16) for it in _CONNECTING.findall(tcp)}
                if ports := ports - telemetry_ports(variables) - {80, 443}:
                    return f"it tries port {min(ports)} outside the project instead"
                if _ASKING_A_NAME.search(udp) and not exports_by_name:
                    return "it looks up a host outside the project instead"
            return ""

        return wait_until(sign, _RETRY_SECONDS)


def needs_outside(last_lines: list[str]) -> bool:
    """By the log of a program that failed. A download may well name a store's driver."""
    whole, end = "\n".join(last_lines), "\n".join(last_lines[-15:])
    exports = _EXPORT.search(end) and not _STORE.search(end)
    return bool(_DOWNLOAD.search(whole) or exports) and not _STORE_PORT.search(end)


def _explained(failure: CannotRun, inside: list[Container]) -> Exception:
    if ADVICE in str(failure):
        return failure
    for part in inside:
        if str(failure).startswith(f"{part.name} ") and needs_outside(part.log.tail(100)):
            return NeedsOutside(part.name)
    return CannotRun(
        f"{failure}\nAt its first start it can reach only the project's own services. "
        f"If it tried another Postgres or Redis: {ADVICE[0].lower()}{ADVICE[1:]}"
    )
