import pytest

from tests import commands
from tests.docker.runs import Run, published_on

pytestmark = [pytest.mark.docker, pytest.mark.usefixtures("stand_in_images")]


def test_scenarios_stop_and_freeze_stores_in_containers(tmp_path):
    chosen = ["--scenario", "G2/a-health-answer-*", "--scenario", "G5/without-redis-*"]
    finished = commands.check(tmp_path, "--stores", "docker", *chosen)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    assert "on Docker stores" in finished.report["target"]
    assert [it["verdict"] for it in finished.report["scenarios"]] == ["pass", "pass"]


def test_auto_takes_testcontainers_on_loopback_and_prints_no_password(cleanup):
    run = Run(cleanup, "up", "--stores", "auto")
    printed = run.await_ready()
    containers = run.containers()
    run.process.terminate()
    printed += run.finish()
    assert "on Docker stores" in printed
    assert [it["Labels"]["org.testcontainers"] for it in containers] == ["true", "true"]
    assert published_on(containers) == {"127.0.0.1"}
    [password] = [it["Command"].split()[-1] for it in containers if "requirepass" in it["Command"]]
    assert password not in printed
