"""Engines that are chosen by a context, or that do not share this machine's network."""

import os
import subprocess
import sys

import pytest

from ledgerline_support.targets.control.containers import Container, engine
from ledgerline_support.targets.control.route import Route, find_route
from tests import commands
from tests.docker.projects import STAND_INS
from tests.docker.runs import PATIENCE

pytestmark = [pytest.mark.docker, pytest.mark.usefixtures("stand_in_images")]

OWN_NETWORK = ["unshare", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
CHOOSE_STORES = """
from ledgerline_support.run.options import Options
from ledgerline_support.targets.stores.choice import settled
print(settled(Options(stores="auto").target().stores, print).kind)
"""


def stores_chosen(folder, *wrapper, **variables):
    places = {name: str(folder) for name in ("DOCKER_CONFIG", "XDG_CACHE_HOME", "XDG_STATE_HOME")}
    shell = {name: it for name, it in os.environ.items() if name != "DOCKER_HOST"}
    command = [*wrapper, sys.executable, "-c", CHOOSE_STORES]
    return subprocess.check_output(command, env=shell | places | variables, text=True)


def test_docker_context_chooses_the_engine(tmp_path):
    docker = ["docker", "--config", tmp_path, "context"]
    subprocess.run([*docker, "create", "off", f"--docker=host=unix://{tmp_path}/no"], check=True)
    assert "No Docker engine answers" in stores_chosen(tmp_path, DOCKER_CONTEXT="off")
    assert "no such context" in stores_chosen(tmp_path, DOCKER_CONTEXT="misspelt")
    subprocess.run([*docker, "use", "off"], check=True)
    assert stores_chosen(tmp_path, DOCKER_CONTEXT="default") == "docker\n"


def test_in_a_container_stores_are_native_unless_it_has_the_engines_network(tmp_path):
    assert stores_chosen(tmp_path, container="docker") == "docker\n"
    printed = stores_chosen(tmp_path, *OWN_NETWORK, container="docker")
    assert "a network of its own" in printed
    assert printed.endswith("\nnative\n")


def test_stores_in_containers_are_refused_there_at_once():
    command = [*OWN_NETWORK, commands.BIN / "ledgerline", "up", "--stores", "docker"]
    finished = subprocess.run(
        ["env", "container=docker", *command], capture_output=True, text=True, timeout=PATIENCE
    )
    assert finished.returncode == 2
    assert "a network of its own" in finished.stderr


@pytest.mark.parametrize(
    ("options", "route"),
    [
        # As in a VM: no gateway is an address of this machine, but a name leads to its loopback.
        (
            {"network_mode": "host", "extra_hosts": {"host.docker.internal": "127.0.0.1"}},
            Route("127.0.0.1", "host.docker.internal"),
        ),
        ({"network_mode": "none"}, None),
    ],
)
def test_a_route_to_the_suite_is_one_that_was_seen_to_work(cleanup, options, route):
    image = STAND_INS["LEDGERLINE_POSTGRES_IMAGE"]
    container = engine().containers.run(image, "sleep 600", detach=True, **options)
    cleanup.callback(container.remove, force=True, v=True)
    assert find_route(Container("postgres", container)) == route
