"""Compose projects as a developer has them."""

import json
import subprocess
import uuid
from contextlib import ExitStack, suppress

import yaml
from docker.errors import APIError

from ledgerline_contracts import SERVICES
from ledgerline_support.stack.ports import reserve_port
from ledgerline_support.stack.stack import Stack
from ledgerline_support.targets.compose.builds import image_sources
from ledgerline_support.targets.compose.tool import ComposeTool, installed_command
from ledgerline_support.targets.control.containers import engine
from ledgerline_support.targets.control.project import CONTAINER_PORTS, addresses_of, containers_of
from tests import commands
from tests.programs import program

STAND_INS = {
    f"LEDGERLINE_{name.upper()}_IMAGE": f"ledgerline-stand-in/{name}"
    for name in ("postgres", "redis", "python")
}


def with_plugins(folder, *names):
    """A value for DOCKER_CONFIG."""
    (folder / "cli-plugins").mkdir()
    for name in names:
        (folder / "cli-plugins" / name).symlink_to(program(name))
    return str(folder)


class Exported:
    """What `ledgerline export compose` writes."""

    def __init__(self, folder):
        assert commands.run("export", "compose", folder).returncode == 0
        self.folder = folder
        self.file = folder / "compose.yaml"

    def config(self):
        # By way of JSON, so that what the file's anchors share can be changed in one place alone.
        return json.loads(json.dumps(yaml.safe_load(self.file.read_text())))

    def variant(self, config):
        file = self.folder / f"{uuid.uuid4().hex[:8]}.yaml"
        file.write_text(yaml.safe_dump(config))
        return file

    def remove_built_images(self):
        services = ComposeTool.installed(self.folder).read([self.file])["services"]
        with suppress(APIError):
            engine().images.remove(image_sources(services)["gateway"]["image"], noprune=True)


class DevelopersProject:
    """Started by Compose itself, with all that a second copy could collide with."""

    def __init__(self, exported, cleanup):
        self.name = f"developer{uuid.uuid4().hex[:8]}"
        self.image = f"{self.name}/ledger"
        self.data = exported.folder / f"{self.name} data"
        config = exported.config()
        services = config["services"]
        for name, inner in CONTAINER_PORTS.items():
            services[name]["ports"] = [f"127.0.0.1:{reserve_port(cleanup)}:{inner}"]
            services[name]["container_name"] = f"{self.name}-{name}"
        services["ledger"]["image"] = self.image
        services["postgres"]["volumes"] = [f"./{self.data.name}:/var/lib/postgresql/data"]
        config["volumes"] = {"redis-data": {"name": f"{self.name}-redis"}}
        config["networks"] = {"default": {"name": f"{self.name}-network"}}
        self.file = exported.variant(config)
        cleanup.callback(self._remove)

    def compose(self, *words):
        command = [*installed_command(), "--project-name", self.name, "--file", self.file, *words]
        finished = subprocess.run(command, capture_output=True, text=True, timeout=300)
        assert finished.returncode == 0, finished.stderr

    def bring_up(self):
        self.compose("up", "--detach")
        containers = self.containers()
        with ExitStack() as cleanup:
            stack = Stack("", self.addresses(), cleanup)
            stack.await_answers([containers[name] for name in SERVICES])

    def containers(self):
        return containers_of(self.name)

    def addresses(self):
        return addresses_of(self.containers())

    def _remove(self):
        self.compose("down", "--volumes", "--timeout", "1")
        for image in engine().images.list(f"{self.name}*") + engine().images.list(self.image):
            for tag in (tag for tag in image.tags if tag.startswith(self.name)):
                with suppress(APIError):
                    engine().images.remove(tag, noprune=True)
