import re
from dataclasses import replace
from urllib.parse import urlsplit

import psutil
import psycopg
import pytest

from ledgerline_contracts import SERVICES
from ledgerline_support.run.options import Options
from ledgerline_support.targets.stores import in_containers
from ledgerline_support.targets.target import Launch
from tests import commands
from tests.docker.runs import Run

pytestmark = [pytest.mark.docker, pytest.mark.usefixtures("stand_in_images")]


def test_scenarios_stop_and_freeze_stores_in_containers(tmp_path):
    chosen = ["--scenario", "G2/a-health-answer-*", "--scenario", "G5/without-redis-*"]
    finished = commands.check(tmp_path, "--stores", "docker", *chosen)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    assert "on Docker stores" in finished.report["target"]
    assert [it["verdict"] for it in finished.report["scenarios"]] == ["pass", "pass"]


def test_auto_takes_testcontainers_and_prints_no_password(cleanup):
    run = Run(cleanup, "up", "--stores", "auto")
    printed = run.await_ready()
    containers = run.containers()
    run.process.terminate()
    printed += run.finish()
    assert "on Docker stores" in printed
    assert [it["Labels"]["org.testcontainers"] for it in containers] == ["true", "true"]
    [password] = re.findall(r"requirepass (\w+)", " ".join(it["Command"] for it in containers))
    assert password not in printed


@pytest.mark.parametrize("direct", [True, False], ids=["our network", "published"])
def test_a_copy_starts_seeded_on_loopback_and_asks_for_its_password(cleanup, monkeypatch, direct):
    assert in_containers.can_share_our_network()
    monkeypatch.setattr(in_containers, "can_share_our_network", lambda: direct)
    target = Options(stores="docker").target().prepared(cleanup, print)
    copy = replace(target, seed="never run").open(cleanup, print, Launch(hold_back=SERVICES))
    assert copy.manifest.seed == "1"
    dsn = copy.addresses.postgres_dsn
    ports = {urlsplit(it).port for it in (dsn, copy.addresses.redis_url)}
    listening = [it.laddr for it in psutil.net_connections() if it.status == psutil.CONN_LISTEN]
    assert {(it.ip, it.port) for it in listening if it.port in ports} == {
        ("127.0.0.1", port) for port in ports
    }
    with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
        psycopg.connect(dsn, password="another")
