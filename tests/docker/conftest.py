import subprocess
from contextlib import ExitStack

import pytest

from tests import commands
from tests.docker.projects import STAND_INS, Exported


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


@pytest.fixture
def cleanup():
    with ExitStack() as stack:
        yield stack
