import os
import subprocess
from contextlib import ExitStack

import pytest

from ledgerline_support.targets.compose.tool import ComposeTool
from tests import commands
from tests.docker.projects import STAND_INS, Exported, with_plugins


@pytest.fixture(scope="session")
def stand_in_images():
    subprocess.run([commands.ROOT / ".ci/stand-in-images"], check=True)
    with pytest.MonkeyPatch.context() as patch:
        for name, image in STAND_INS.items():
            patch.setenv(name, image)
        yield


@pytest.fixture(scope="session")
def exported(stand_in_images, tmp_path_factory):
    project = Exported(tmp_path_factory.mktemp("export") / "my own stack")
    yield project
    project.remove_built_images()


@pytest.fixture(scope="module", params=["1.29", "current"])
def generation(request, tmp_path_factory):
    """Debian's `docker-compose`, then conda-forge's Compose as the plugin `docker compose`."""
    settings = tmp_path_factory.mktemp("docker")
    plugins = ["docker-compose"] if request.param == "current" else []
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DOCKER_CONFIG", with_plugins(settings, *plugins))
        if ComposeTool.installed(settings).legacy != (request.param == "1.29"):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"no Compose {request.param}")
        yield request.param


@pytest.fixture
def cleanup():
    with ExitStack() as stack:
        yield stack
