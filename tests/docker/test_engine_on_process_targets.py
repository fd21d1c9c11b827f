"""What a stack of processes has to do with Docker: its stores, and commands that use it."""

import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from ledgerline_contracts import CONTRACT_VERSION, SERVICES
from ledgerline_support.common.errors import CannotRun
from ledgerline_support.run.options import Options
from ledgerline_support.targets.control.containers import engine
from ledgerline_support.targets.stores.choice import StoreChoice, settled
from ledgerline_support.targets.target import Launch

pytestmark = [pytest.mark.docker, pytest.mark.usefixtures("stand_in_images")]

HEALTH = {
    "service": "risk",
    "instance_id": "a" * 32,
    "chaos_version": 0,
    "contract_version": CONTRACT_VERSION,
}
ANSWER = json.dumps({"data": HEALTH, "error": None, "meta": {"request_id": "a1"}})
# As the container's first process it ignores SIGTERM, so ending the client does not end it.
RISK = f"""
import os, wsgiref.simple_server as web
def app(_, start):
    start("200 OK", [("Content-Type", "application/json"), ("X-Request-ID", "a1")])
    return [{ANSWER!r}.encode()]
web.make_server("", int(os.environ["PORT"]), app).serve_forever()
"""


@pytest.fixture
def empty_registry():
    with HTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_missing_image_is_pulled_for_and_spoken_of_once(monkeypatch, tmp_path, empty_registry):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    missing, present, said = f"{empty_registry}/absent:1", Options().redis_image, []
    choice = StoreChoice("auto", missing, present)
    assert [settled(choice, said.append).kind for _ in range(2)] == ["native", "native"]
    assert [words.split()[0] for words in said] == ["Pulling", "Docker"]
    engine().images.get(present).tag(missing)
    try:
        assert settled(choice, said.append).kind == "docker"
    finally:
        engine().images.remove(missing)


def test_a_script_that_runs_a_container_is_refused_and_leaves_none(cleanup, tmp_path, monkeypatch):
    label = f"test={uuid.uuid4().hex}"
    script = tmp_path / "run.sh"
    script.write_text(
        f"docker run --rm --label {label} -e PORT -e REDIS_URL -p 127.0.0.1:$PORT:$PORT"
        ' "$LEDGERLINE_PYTHON_IMAGE" python -c "$RISK"'
    )
    monkeypatch.setenv("RISK", RISK)
    target = Options(stores="native", service=[f"risk=sh '{script}'"]).target()
    with pytest.raises(CannotRun, match=r"risk runs it in a container.*--compose FILE"):
        target.open(cleanup, print, Launch(hold_back=set(SERVICES) - {"risk"}))
    assert engine().containers.list(filters={"label": label}, ignore_removed=True) == []
