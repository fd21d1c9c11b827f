"""A part that is a Docker container."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import cache
from typing import Any

from docker import DockerClient
from docker.errors import APIError, DockerException, ImageNotFound, NotFound
from docker.models.containers import Container as DockerContainer
from requests import RequestException

from ..errors import CannotRun, Skipped
from .families import GRACE
from .logs import Log
from .ports import LOOPBACK

RUN_LABEL = "ledgerline.run"
_ENGINE_ERRORS = (DockerException, RequestException)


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
    from testcontainers.core.docker_client import DockerClient as Chosen

    try:
        client: DockerClient = Chosen(max_pool_size=32).client
    except _ENGINE_ERRORS:
        raise CannotRun("No Docker engine answers.") from None
    return client


def require_images(images: list[str], announce: Callable[[str], None]) -> None:
    if engine().api.base_url != "http+docker://localhost":
        raise CannotRun("The Docker engine is not on this machine, so its ports are out of reach.")
    for image in images:
        try:
            engine().images.get(image)
        except ImageNotFound:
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

    @property
    def environment(self) -> dict[str, str]:
        entries = self.container.attrs["Config"]["Env"] or []
        return dict(entry.partition("=")[::2] for entry in entries)

    def state(self) -> dict[str, Any]:
        with engine_errors(f"inspect {self.name}"):
            self.container.reload()
        state: dict[str, Any] = self.container.attrs["State"]
        return state

    def follow_log(self, tail: int | None = None) -> None:
        """Follows the log until the container stops. The start time is by the engine's clock."""
        since = datetime.fromisoformat(self.state()["StartedAt"]).timestamp()
        # The engine stamps the start a moment after the first output can come.
        finished = datetime.fromisoformat(self.container.attrs["State"]["FinishedAt"])
        since = max(since - 5, finished.timestamp() if self.log.position else 1)
        with engine_errors(f"read the log of {self.name}"):
            chunks = self.container.logs(stream=True, follow=True, since=since, tail=tail or "all")
        self.log.follow(_until_broken(chunks))

    def start(self) -> None:
        with engine_errors(f"start {self.name}"):
            self.container.start()
        self.follow_log()

    def stop(self) -> None:
        with engine_errors(f"stop {self.name}"):
            self.container.stop(timeout=GRACE)

    def kill(self) -> None:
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
        state = self.state()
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


def _until_broken(chunks: Iterator[bytes]) -> Iterator[bytes]:
    # Whoever waits for a line that never comes reports that; a traceback here would add nothing.
    with suppress(Exception):
        yield from chunks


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
    # The engine may still be creating something for a harness that was killed, so this goes on
    # until a look that follows a pause finds nothing.
    for _ in range(50):
        for container in api.containers(all=True, filters=labelled):
            with suppress(APIError):
                api.remove_container(container["Id"], force=True, v=True)
        for network in api.networks(filters=labelled):
            with suppress(APIError):
                api.remove_network(network["Id"])
        for volume in api.volumes(filters=labelled)["Volumes"] or []:
            with suppress(APIError, NotFound):
                api.remove_volume(volume["Name"])
        time.sleep(0.3)
        if not (api.containers(all=True, filters=labelled) or api.networks(filters=labelled)):
            return
