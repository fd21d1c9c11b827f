"""The way from a project's containers back to the suite."""

import socket
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from ledgerline_support.common.errors import CannotRun
from ledgerline_support.common.waiting import wait_until
from ledgerline_support.stack.ports import LOOPBACK

from .containers import Container, engine, engine_errors, is_own_address

# What an engine in a VM calls the loopback address of the machine outside.
_OUTSIDE_THE_VM = "host.docker.internal"
_PROBE_SECONDS = 3
NO_ROUTE = (
    "The containers cannot connect to this machine, as happens behind a firewall or on a rootless "
    "engine. Let the project's network in, or use --procfile."
)


@dataclass(frozen=True)
class Route:
    # The suite listens on the one, and a container dials the other.
    listen: str
    dial: str

    def translate(self, variables: Mapping[str, str], own: Mapping[str, str]) -> dict[str, str]:
        """Variables that lead to the suite, as a container with `own` variables needs them."""
        translated = {name: self._aimed(name, it, own.get(name)) for name, it in variables.items()}
        if translated and any(name.lower().endswith("_proxy") for name in own):
            for name in ("NO_PROXY", "no_proxy"):
                listed = own.get(name) or own.get(name.swapcase())
                translated[name] = ",".join(filter(None, [listed, self.dial]))
        return translated

    def _aimed(self, name: str, value: str, own: str | None) -> str:
        if "://" not in value or (given := urlsplit(value)).hostname != self.listen:
            return value
        # A service may have a role and a driver's parameters of its own.
        kept = urlsplit(own) if own and name in ("POSTGRES_DSN", "REDIS_URL") else given
        credentials, at, _ = kept.netloc.rpartition("@")
        return kept._replace(netloc=f"{credentials}{at}{self.dial}:{given.port}").geturl()


def find_route(postgres: Container) -> Route | None:
    """One that is seen to work from the running Postgres container."""
    postgres.state()
    networks = postgres.container.attrs["NetworkSettings"]["Networks"].values()
    routes = [Route(it, it) for it in (it["Gateway"] for it in networks) if is_own_address(it)]
    return next(
        (it for it in [*routes[:1], Route(LOOPBACK, _OUTSIDE_THE_VM)] if _works(it, postgres)), None
    )


def _works(route: Route, postgres: Container) -> bool:
    api = engine().api
    with suppress(CannotRun), socket.create_server((route.listen, 0)) as listener:
        listener.setblocking(False)
        port = listener.getsockname()[1]
        # The one client that every such project is sure to have.
        command = ["pg_isready", f"-h{route.dial}", f"-p{port}", f"-t{_PROBE_SECONDS}", "-Uprobe"]
        reached = False

        def settled() -> bool:
            nonlocal reached
            state = api.exec_inspect(probe)
            with suppress(BlockingIOError):
                listener.accept()[0].close()
                reached = True
            return reached or (not state["Running"] and state["ExitCode"] is not None)

        with engine_errors("try the way to the suite"):
            probe = api.exec_create(postgres.container.id, command)["Id"]
            api.exec_start(probe, detach=True)
            wait_until(settled, 10 * _PROBE_SECONDS)
        return reached
    return False
