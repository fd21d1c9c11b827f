import urllib.request
from contextlib import suppress

import pytest

from ledgerline_support.common.waiting import wait_until
from ledgerline_support.goals.services.one_process import count_acceptors
from ledgerline_support.stack.ports import LOOPBACK, reserve_port
from ledgerline_support.targets.control.container_insides import ContainerInsides
from ledgerline_support.targets.control.containers import Container, engine
from tests.docker.projects import STAND_INS

pytestmark = [pytest.mark.docker, pytest.mark.usefixtures("stand_in_images")]

SERVER = """
import http.server, os, time
server = http.server.ThreadingHTTPServer(("", 8002), http.server.SimpleHTTPRequestHandler, False)
server.server_bind()
server.socket.listen(128)
for _ in range({workers}):
    if not os.fork():
        server.serve_forever()
os.fork()
time.sleep(600)
"""


def answers(url):
    with suppress(OSError):
        return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url).status


@pytest.mark.parametrize("workers", [1, 2])
def test_workers_are_told_from_a_supervisor_and_a_helper(cleanup, workers):
    port = reserve_port(cleanup)
    running = engine().containers.run(
        STAND_INS["LEDGERLINE_PYTHON_IMAGE"],
        ["python", "-c", SERVER.format(workers=workers)],
        ports={"8002/tcp": (LOOPBACK, port)},
        user="65534",
        detach=True,
    )
    cleanup.callback(running.remove, force=True)
    assert wait_until(lambda: answers(f"http://{LOOPBACK}:{port}"), 60)
    insides = ContainerInsides(Container("risk", running), {})
    assert insides.process_count() == workers + 2
    assert count_acceptors(insides, f"http://{LOOPBACK}:{port}") == workers
