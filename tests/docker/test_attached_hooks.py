"""A running project whose services have hooks. Its containers only sleep."""

import json
import subprocess
import uuid

import pytest

from ledgerline_support.common.errors import Skipped
from ledgerline_support.stack.ports import reserve_port
from ledgerline_support.targets.compose.running import running_project
from ledgerline_support.targets.control.guardian import Guardian
from ledgerline_support.targets.control.project import CONTAINER_PORTS
from tests.docker.projects import STAND_INS, with_plugins

pytestmark = [pytest.mark.docker, pytest.mark.usefixtures("stand_in_images")]


def test_a_restart_runs_the_hook_and_touches_nothing_else(monkeypatch, tmp_path, cleanup):
    monkeypatch.setenv("DOCKER_CONFIG", with_plugins(tmp_path, "docker-compose"))
    sleeper = {"image": STAND_INS["LEDGERLINE_PYTHON_IMAGE"], "command": "sleep 600", "init": True}
    services = {
        name: sleeper | {"ports": [f"127.0.0.1:{reserve_port(cleanup)}:{port}"]}
        for name, port in CONTAINER_PORTS.items()
    }
    hook = {"command": "sh -c 'echo started >> /hook'"}
    services["fx"] |= {"post_start": [hook], "depends_on": ["redis"]}
    (tmp_path / "compose.yaml").write_text(json.dumps({"services": services}))
    name = f"hooks{uuid.uuid4().hex[:8]}"
    compose = ["docker", "compose", "--project-name", name, "--project-directory", tmp_path]
    cleanup.callback(subprocess.run, [*compose, "down", "--timeout", "0"], check=True)
    subprocess.run([*compose, "create"], check=True)

    stack = running_project(name, cleanup.enter_context(Guardian()), cleanup)
    fx = stack.parts["fx"]
    fx.start()
    fx.stop()
    fx.start()
    assert fx.container.exec_run("cat /hook").output == b"started\nstarted\n"
    assert stack.parts["redis"].exit_code() is not None
    with pytest.raises(Skipped, match="Only Compose can start fx"):
        stack.override("fx", {"A": "1"})
