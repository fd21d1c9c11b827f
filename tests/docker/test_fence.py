"""A program with an outside address of its own cannot use it, and one that downloads still can."""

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
def start(exported, cleanup):
    """Opens a copy in which one program has a line before it, and no other service starts."""

    def opened(name, line, announce=print, **keys):
        config = exported.config()
        service = config["services"][name]
        service["command"] = ["sh", "-c", f"{line} {service['command']}"]
        service |= {"extra_hosts": ["host.docker.internal:host-gateway"], **keys}
        target = ComposeTarget((exported.variant(config),), "1")
        launch = Launch(hold_back={*SERVICES} - {name}, exports=lambda *_: {"ALTERED": "1"})
        return target.open(cleanup, announce, launch)

    return opened


@pytest.fixture
def owners_port(host, cleanup, tmp_path):
    """That of a Redis of the owner's, which must stay empty."""
    port = reserve_port(cleanup)
    options = ["--bind", host, "--port", str(port), "--requirepass", "owner", "--save", ""]
    owners = subprocess.Popen(["redis-server", *options], cwd=tmp_path, stdout=subprocess.DEVNULL)
    cleanup.enter_context(owners)
    cleanup.callback(owners.kill)
    yield port
    with redis.Redis(host, port, password="owner") as theirs:
        assert theirs.dbsize() == 0


def test_a_seed_is_kept_from_the_owners_store(start, owners_port):
    with pytest.raises(CannotRun, match="can reach only the project's own services"):
        start("seed", f"redis-cli -h host.docker.internal -p {owners_port} -a owner set a 1 &&")


def test_a_consumer_makes_no_group_in_the_owners_redis(generation, start, host, owners_port):
    # Only Compose can start a service that has a hook.
    hook = {"post_start": [{"command": "true"}]} if generation == "current" else {}
    with pytest.raises(CannotRun, match=f"insights does not use the REDIS_URL .* {owners_port} "):
        start("insights", f"REDIS_URL=redis://:owner@{host}:{owners_port}", **hook)


def test_a_store_that_is_known_by_an_outside_name_is_noticed_too(start, host):
    # With a name server that the fence hides, as the machine's own may not be.
    with pytest.raises(CannotRun, match=r"risk does not use the REDIS_URL .* looks up a host"):
        start("risk", "REDIS_URL=redis://cache.invalid", dns=[host])


def test_an_unfinished_service_is_left_to_be_judged_and_gets_its_network(start, host, owners_port):
    stub = (
        "import ledgerline_reference.common.runtime as it;"
        "it.Runtime.keep_running = lambda *_: None; import ledgerline_reference.__main__"
    )
    copy = start("risk", f"exec python -c '{stub}' risk #")
    assert copy.health("risk").service == "risk"
    ping = f"redis-cli -h {host} -p {owners_port} -a owner ping"
    assert b"PONG" in copy.parts["risk"].container.exec_run(ping).output


@pytest.mark.parametrize("name", ["seed", "fx"])
def test_a_program_may_install_a_package_first(start, name, host, cleanup, tmp_path):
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
    copy = start(name, f"pip install --target /tmp/packages {source} small &&", said.append)
    assert copy.manifest.seed == "1"
    assert "with the network open" in said[-1]
