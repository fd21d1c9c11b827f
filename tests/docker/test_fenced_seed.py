"""A seed that has an outside address of its own cannot use it, and one that downloads still can."""

import subprocess
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from ipaddress import ip_network
from zipfile import ZipFile

import pytest
import redis

from ledgerline_contracts import SERVICES
from ledgerline_support.common.errors import CannotRun
from ledgerline_support.stack.ports import reserve_port
from ledgerline_support.targets.compose.target import ComposeTarget
from ledgerline_support.targets.control.containers import engine
from ledgerline_support.targets.target import Launch

pytestmark = pytest.mark.docker


@pytest.fixture
def host(stand_in_images):
    """This machine, as a container knows it."""
    return str(ip_network(engine().networks.get("bridge").attrs["IPAM"]["Config"][0]["Subnet"])[1])


@pytest.fixture
def seed_after(exported, cleanup):
    def opened(line, announce=print):
        config = exported.config()
        seed = config["services"]["seed"]
        seed["command"] = ["sh", "-c", f"{line} && {seed['command']}"]
        seed["extra_hosts"] = ["host.docker.internal:host-gateway"]
        target = ComposeTarget((exported.variant(config),), "1")
        return target.open(cleanup, announce, Launch(hold_back=SERVICES))

    return opened


def test_it_is_kept_from_the_owners_store(generation, seed_after, host, cleanup, tmp_path):
    port = reserve_port(cleanup)
    options = ["--bind", host, "--port", str(port), "--requirepass", "owner", "--save", ""]
    owners = subprocess.Popen(["redis-server", *options], cwd=tmp_path, stdout=subprocess.DEVNULL)
    cleanup.enter_context(owners)
    cleanup.callback(owners.kill)
    with pytest.raises(CannotRun, match="The seed can reach only the project's own services"):
        seed_after(f"redis-cli -h host.docker.internal -p {port} -a owner set written 1")
    with redis.Redis(host, port, password="owner") as theirs:
        assert theirs.dbsize() == 0


def test_it_may_install_a_package_first(seed_after, host, cleanup, tmp_path):
    with ZipFile(tmp_path / "small-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("small-1.dist-info/METADATA", "Name: small\nVersion: 1\n")
        wheel.writestr("small-1.dist-info/WHEEL", "Wheel-Version: 1.0\n")
        wheel.writestr("small-1.dist-info/RECORD", "")
    index = HTTPServer((host, 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    cleanup.enter_context(index)
    threading.Thread(target=index.serve_forever, daemon=True).start()
    cleanup.callback(index.shutdown)
    said = []
    source = f"--no-index --trusted-host {host} --find-links http://{host}:{index.server_port}"
    copy = seed_after(f"pip install --target /tmp/packages {source} small", said.append)
    assert copy.manifest.seed == "1"
    assert "with the network open" in said[-1]
