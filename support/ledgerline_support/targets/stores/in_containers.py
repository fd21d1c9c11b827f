"""A throwaway store in a container, and its data as a file from which copies start."""

import socket
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath

from docker.types import Mount

from ledgerline_support.stack.parts import Part
from ledgerline_support.stack.ports import LOOPBACK
from ledgerline_support.targets.control.containers import (
    RUN_LABEL,
    Container,
    engine,
    engine_errors,
    has_the_engines_bridge,
)

# Each is a volume. Postgres's is not the image's own, which moves from one release to another.
DATA = {"postgres": PurePosixPath("/ledgerline"), "redis": PurePosixPath("/data")}


@dataclass(frozen=True)
class Store:
    name: str
    image: str
    command: list[str]
    environment: dict[str, str]
    port: int

    def launch(self, run_id: str, data: Path | None) -> Container:
        """Starts it on loopback only."""
        from testcontainers.core.docker_client import DockerClient

        direct = can_share_our_network()
        with engine_errors(f"start {self.name}"):
            made = DockerClient().create(
                self.image,
                self.command,
                self.environment,
                ports=None if direct else {str(self.port): (LOOPBACK, self.port)},
                labels={RUN_LABEL: run_id},
                name=f"{run_id}-{self.name}",
                network="host" if direct else None,
                mounts=[Mount(str(DATA[self.name]), None)],
            )
            if data:
                # Podman writes to a volume only if it is the very target.
                with data.open("rb") as archive:
                    made.put_archive(str(DATA[self.name]), archive)
        container = Container(self.name, made)
        container.start()
        return container


def save_data(container: Part, file: Path, grace: int) -> None:
    """Stops the store, and writes its data as an archive."""
    assert isinstance(container, Container)
    with engine_errors(f"copy the data of {container.name}"), file.open("wb") as archive:
        container.container.stop(timeout=grace)
        archive.writelines(container.container.get_archive(f"{DATA[container.name]}/.")[0])


@cache
def can_share_our_network() -> bool:
    """A store that does so is spared the engine's port proxy, which takes much CPU time."""
    with engine_errors("describe itself"):
        about = engine().info()
    options = " ".join(about.get("SecurityOptions") or [])
    # The bridge of an engine in a VM or a user namespace can have the address of one here.
    here = about["Name"] == socket.gethostname() and not (
        "rootless" in options or "userns" in options
    )
    return here and has_the_engines_bridge()
