"""A part that is a Docker container."""

import math
import os
import re
import shutil
import socket
import subprocess
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import cache
from ipaddress import ip_network
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import psutil
from docker import DockerClient
from docker.errors import APIError, DockerException, ImageNotFound
from docker.models.containers import Container as DockerContainer
from requests import RequestException

from ledgerline_support.common.errors import CannotRun, Skipped
from ledgerline_support.common.waiting import wait_until
from ledgerline_support.stack.logs import Log
from ledgerline_support.stack.parts import STORES
from ledgerline_support.stack.ports import LOOPBACK

from .process_tree import GRACE, ProcessTree

RUN_LABEL = "ledgerline.run"
PROJECT_LABEL = "com.docker.compose.project"
ONE_OFF_LABEL = "com.docker.compose.oneoff"
_ENGINE_ERRORS = (DockerException, RequestException)
# The engine finishes creating a container even when whoever asked for it has been killed.
_CREATION_SECONDS = 2
_KILL_SECONDS = 60
# Asking the engine about every container at each poll would take the CPU that they need to start.
_TRUST_SECONDS = 0.5
_CONTAINER_FILES = ("/.dockerenv", "/run/.containerenv")
_CONTAINER_VARIABLES = ("container", "KUBERNETES_SERVICE_HOST")
_CUT_OFF = (
    "This container has a network of its own, so the Docker engine's ports are out of reach. "
    "They need a container with the host's network."
)
_RESIDENT_KIB = re.compile(r"^Rss(?:Anon|Shmem):\s+(\d+)", re.MULTILINE)


@contextmanager
def engine_errors(doing: str) -> Iterator[None]:
    try:
        yield
    except _ENGINE_ERRORS as error:
        cause = error.explanation if isinstance(error, APIError) else error
        raise CannotRun(f"Docker could not {doing}: {str(cause).strip().rstrip('.')}.") from None


@cache
def engine() -> DockerClient:
    """The engine that the `docker` command would use, if it is on this machine."""
    # Ryuk would be one more image to pull, and the guardian already does its job.
    os.environ["TESTCONTAINERS_RYUK_DISABLED"] = "true"
    # The one would start another image than was named, and the other log in to a registry.
    os.environ.pop("TESTCONTAINERS_HUB_IMAGE_NAME_PREFIX", None)
    login = os.environ.pop("DOCKER_AUTH_CONFIG", None)
    from testcontainers.core import docker_client

    # It has read its settings now, and `docker build` may need this one.
    os.environ.update({"DOCKER_AUTH_CONFIG": login} if login else {})

    _follow_context()
    host = urlsplit(docker_client.get_docker_host() or "unix://")
    if host.scheme != "unix" and host.hostname not in (LOOPBACK, "localhost"):
        raise CannotRun("The Docker engine is not on this machine, so its ports are out of reach.")
    try:
        client: DockerClient = docker_client.DockerClient(max_pool_size=32).client
    except _ENGINE_ERRORS as error:
        denied = "Permission denied" in str(error)
        raise CannotRun(
            "This user may not use the Docker engine." if denied else "No Docker engine answers."
        ) from None
    return client


# A child must not talk over its parent's connections.
os.register_at_fork(after_in_child=engine.cache_clear)


def _follow_context() -> None:
    """Names the engine in DOCKER_HOST, the one way that every library and Compose understand."""
    name = os.environ.get("DOCKER_CONTEXT")
    if name and not os.environ.get("DOCKER_HOST") and shutil.which("docker"):
        # The library finds no context unless there is a config.json too.
        command = ["docker", "context", "inspect", "--format={{.Endpoints.docker.Host}}"]
        found = subprocess.run(command, capture_output=True, text=True)
        if found.returncode:
            raise CannotRun(f"DOCKER_CONTEXT is {name!r}, but Docker has no such context.")
        os.environ["DOCKER_HOST"] = found.stdout.strip()
        del os.environ["DOCKER_CONTEXT"]


def require_shared_network() -> None:
    """For a choice that is made before any container can show where its ports are."""
    if _seems_cut_off():
        raise CannotRun(_CUT_OFF)


@cache
def _seems_cut_off() -> bool:
    """Whether this is a container that has none of the engine's bridges."""
    marks = [*map(os.path.exists, _CONTAINER_FILES), *map(os.environ.get, _CONTAINER_VARIABLES)]
    return any(marks) and not has_the_engines_bridge()


def has_the_engines_bridge() -> bool:
    with engine_errors("list networks"):
        networks = engine().api.networks(filters={"driver": "bridge"})
    ranges = [it for network in networks for it in network["IPAM"]["Config"] or []]
    subnets = [ip_network(it["Subnet"], strict=False) for it in ranges if it.get("Subnet")]
    # The engine gives a bridge the first address of its subnet, unless it is told otherwise.
    gateways = {it.get("Gateway") for it in ranges} | {str(it[1]) for it in subnets}
    return any(map(is_own_address, gateways))


def _require_ports_here(container: DockerContainer) -> None:
    """A rootless engine shows no bridge either, but holds a started container's ports here."""
    bindings = container.attrs["HostConfig"]["PortBindings"] or {}
    ports = [it["HostPort"] for listed in bindings.values() for it in listed or []]
    if (port := next(filter(str.isdigit, ports), "0")) != "0" and _seems_cut_off():
        with suppress(OSError), socket.create_server((LOOPBACK, int(port))):
            # One that has ended holds none, and its last words say more.
            container.reload()
            if container.status == "running":
                raise CannotRun(_CUT_OFF)


def side_by_side(work: Callable[["Container"], object], containers: Iterable["Container"]) -> None:
    with ThreadPoolExecutor() as threads:
        list(threads.map(work, containers))


def is_own_address(address: str | None) -> bool:
    return any(it.address == address for found in psutil.net_if_addrs().values() for it in found)


def require_images(images: list[str], announce: Callable[[str], None]) -> None:
    for image in images:
        with engine_errors(f"look for the image {image}"), suppress(ImageNotFound):
            engine().images.get(image)
            continue
        announce(f"Pulling {image}.")
        try:
            engine().images.pull(image)
        except _ENGINE_ERRORS:
            raise CannotRun(f"Docker has no image {image} and cannot pull it.") from None


def environment_of(container: DockerContainer) -> dict[str, str]:
    return dict(entry.partition("=")[::2] for entry in container.attrs["Config"]["Env"] or [])


class Container:
    def __init__(self, name: str, container: DockerContainer) -> None:
        self.name = name
        self.log = Log(name)
        self.container = container
        self._seen_running = -math.inf
        # True while the log is open, which it is only while the container runs.
        self._followed = False

    @property
    def environment(self) -> dict[str, str]:
        return environment_of(self.container)

    def state(self) -> dict[str, Any]:
        with engine_errors(f"inspect {self.name}"):
            self.container.reload()
        state: dict[str, Any] = self.container.attrs["State"]
        return state

    def follow_log(self, tail: int | None = None, since: float | None = None) -> None:
        """Follows the log until the container stops."""
        with engine_errors(f"read the log of {self.name}"):
            chunks = self.container.logs(stream=True, follow=True, since=since, tail=tail or "all")
        self._followed = True
        self.log.follow(self._until_closed(chunks))

    def _until_closed(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        # Whoever waits for a line that never comes reports that; a traceback would add nothing.
        with suppress(Exception):
            yield from chunks
        self._followed = False

    def start(self) -> None:
        self.kill()
        self._start()

    def _start(self) -> None:
        since = self._ended_at()
        with engine_errors(f"start {self.name}"):
            self.container.start()
            _require_ports_here(self.container)
        self.follow_log(since=since)

    def _ended_at(self) -> float | None:
        # The log holds earlier lives too. This time is by the engine's clock, as the log's are.
        ended = datetime.fromisoformat(self.container.attrs["State"]["FinishedAt"]).timestamp()
        return ended if ended > 0 else None

    def stop(self) -> None:
        self._followed = False
        self.thaw()
        with engine_errors(f"stop {self.name}"):
            self.container.stop(timeout=GRACE)

    def kill(self) -> None:
        self._followed = False
        if self.state()["Running"]:
            self.thaw()
            with engine_errors(f"kill {self.name}"):
                try:
                    _kill(self.container)
                except APIError:
                    # It may have ended by itself meanwhile.
                    if self.state()["Running"]:
                        raise
            wait_until(lambda: not self.state()["Running"], _KILL_SECONDS)

    def freeze(self) -> None:
        with engine_errors(f"pause {self.name}"):
            self.container.pause()

    def thaw(self) -> None:
        if self.state()["Paused"]:
            with engine_errors(f"unpause {self.name}"):
                self.container.unpause()

    def exit_code(self) -> int | None:
        if time.monotonic() - self._seen_running < _TRUST_SECONDS and self._followed:
            return None
        state = self.state()
        self._seen_running = time.monotonic() if state["Running"] else -math.inf
        return None if state["Running"] else int(state["ExitCode"])

    def memory(self) -> int:
        """Anonymous and shared memory. The figure of `docker stats` counts page cache too."""
        resident = self._memory_by_kernel() or self._memory_by_engine()
        if not resident:
            raise Skipped("This engine reports no memory figures. Give it cgroup control.")
        return resident

    def members(self) -> list[psutil.Process]:
        pid = self.state()["Pid"]
        with suppress(OSError):
            # In an engine's VM, that number means some other process.
            if str(self.container.id) in Path(f"/proc/{pid}/cgroup").read_text():
                return ProcessTree(pid).members()
        return []

    def _memory_by_kernel(self) -> int:
        """Takes no time, whereas an engine may wait a second for its next sample."""
        total = 0
        for process in self.members():
            with suppress(OSError):
                status = Path(f"/proc/{process.pid}/status").read_text(errors="replace")
                total += 1024 * sum(map(int, _RESIDENT_KIB.findall(status)))
        return total

    def _memory_by_engine(self) -> int:
        with engine_errors(f"read the figures of {self.name}"):
            sample: Any = self.container.stats(stream=False, one_shot=True)
        figures = sample["memory_stats"].get("stats") or {}
        return sum(figures.get(key, 0) for key in ("anon", "shmem", "total_rss"))


def _kill(container: DockerContainer) -> None:
    from testcontainers.core.docker_client import is_podman

    if is_podman():
        # Podman 4.3 never answers a call to kill. Unlike Docker's, its stop can skip SIGTERM.
        container.stop(timeout=0)
    else:
        container.kill()


def remove_labelled(run_id: str, maybe_starting: bool = True) -> None:
    """Removes a run's containers, networks and volumes."""
    labelled: dict[str, Any] = {"label": f"{RUN_LABEL}={run_id}"}
    api = engine().api

    def remove(container_id: str) -> None:
        with suppress(APIError):
            api.remove_container(container_id, force=True, v=True)

    def states() -> dict[str, str]:
        # A container that Compose makes for a hook has the project's label alone.
        return {
            it["Id"]: it["State"]
            for label in (RUN_LABEL, PROJECT_LABEL)
            for it in api.containers(all=True, filters={"label": f"{label}={run_id}"})
        }

    def all_gone() -> bool:
        found = states()
        with ThreadPoolExecutor(16) as threads:
            list(threads.map(remove, found))
        return not found

    if maybe_starting and (len(seen := states()) < len(STORES) or "created" in seen.values()):
        # Start-up was cut short, so more may be on the way.
        time.sleep(_CREATION_SECONDS)
    wait_until(all_gone, 60)
    for network in api.networks(filters=labelled):
        with suppress(APIError):
            api.remove_network(network["Id"])
    for volume in api.volumes(filters=labelled)["Volumes"] or []:
        with suppress(APIError):
            api.remove_volume(volume["Name"])
