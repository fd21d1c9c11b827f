"""A part that is a Docker container."""

import math
import os
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import cache
from typing import Any
from urllib.parse import urlsplit

from docker import DockerClient
from docker.errors import APIError, DockerException, ImageNotFound
from docker.models.containers import Container as DockerContainer
from requests import RequestException

from ledgerline_support.common.errors import CannotRun, Skipped
from ledgerline_support.common.waiting import wait_until
from ledgerline_support.stack.logs import Log
from ledgerline_support.stack.parts import STORES
from ledgerline_support.stack.ports import LOOPBACK

from .process_tree import GRACE

RUN_LABEL = "ledgerline.run"
_ENGINE_ERRORS = (DockerException, RequestException)
# The engine finishes creating a container even when whoever asked for it has been killed.
_CREATION_SECONDS = 2
# Asking the engine about every container at each poll would take the CPU that they need to start.
_TRUST_SECONDS = 0.5


@contextmanager
def engine_errors(doing: str) -> Iterator[None]:
    try:
        yield
    except _ENGINE_ERRORS as error:
        cause = error.explanation if isinstance(error, APIError) else error
        raise CannotRun(f"Docker could not {doing}: {str(cause).strip().rstrip('.')}.") from None


@cache
def engine() -> DockerClient:
    """The engine that testcontainers would choose, which honours Docker contexts too."""
    # Ryuk would be one more image to pull, and the guardian already does its job.
    os.environ["TESTCONTAINERS_RYUK_DISABLED"] = "true"
    from testcontainers.core import docker_client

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
        entries = self.container.attrs["Config"]["Env"] or []
        return dict(entry.partition("=")[::2] for entry in entries)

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
        # The log holds earlier lives too. This time is by the engine's clock, as the log's are.
        ended = datetime.fromisoformat(self.container.attrs["State"]["FinishedAt"]).timestamp()
        with engine_errors(f"start {self.name}"):
            self.container.start()
        self.follow_log(since=ended if ended > 0 else None)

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
                self.container.kill()
                self.container.wait()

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
        figures = self._sample()["memory_stats"].get("stats", {})
        resident = sum(figures.get(key, 0) for key in ("anon", "shmem", "total_rss"))
        if not resident:
            raise Skipped("This Docker engine reports no memory figures. Give it cgroup control.")
        return int(resident)

    def cpu_seconds(self) -> float:
        return float(self._sample()["cpu_stats"]["cpu_usage"]["total_usage"] / 1e9)

    def _sample(self) -> Any:
        with engine_errors(f"read the figures of {self.name}"):
            return self.container.stats(stream=False, one_shot=True)


def launch(
    name: str,
    image: str,
    command: list[str],
    environment: dict[str, str],
    ports: dict[int, int],
    run_id: str,
) -> Container:
    """Starts a throwaway store, published on loopback only."""
    from testcontainers.core.container import DockerContainer as Throwaway

    throwaway: Any = Throwaway(
        image, env=environment, name=f"{run_id}-{name}", labels={RUN_LABEL: run_id}
    ).with_command(command)
    # with_bind_ports takes no host address, and would publish on every interface.
    throwaway.ports = {str(inner): (LOOPBACK, outer) for inner, outer in ports.items()}
    with engine_errors(f"start {name}"):
        container = Container(name, throwaway.start().get_wrapped_container())
    container.follow_log()
    return container


def remove_labelled(run_id: str) -> None:
    """Removes a run's containers, networks and volumes."""
    labelled: dict[str, Any] = {"label": f"{RUN_LABEL}={run_id}"}
    api = engine().api

    def remove(container: dict[str, Any]) -> None:
        with suppress(APIError):
            api.remove_container(container["Id"], force=True, v=True)

    def all_gone() -> bool:
        found = api.containers(all=True, filters=labelled)
        with ThreadPoolExecutor(16) as threads:
            list(threads.map(remove, found))
        return not found

    states = [it["State"] for it in api.containers(all=True, filters=labelled)]
    if len(states) < len(STORES) or "created" in states:
        # Start-up was cut short, so more may be on the way.
        time.sleep(_CREATION_SECONDS)
    wait_until(all_gone, 60)
    for network in api.networks(filters=labelled):
        with suppress(APIError):
            api.remove_network(network["Id"])
    for volume in api.volumes(filters=labelled)["Volumes"] or []:
        with suppress(APIError):
            api.remove_volume(volume["Name"])
