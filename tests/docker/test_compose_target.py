import re

import pytest

from ledgerline_contracts import SERVICES
from tests import commands
from tests.docker.runs import Run, assert_everything_passed, published_on

pytestmark = pytest.mark.docker


@pytest.mark.long
@pytest.mark.usefixtures("stand_in_images")
def test_the_reference_passes_the_whole_default_run(tmp_path):
    file = commands.ROOT / "reference/compose.yaml"
    finished = commands.check(tmp_path, "--compose", file, timeout=1200)
    assert_everything_passed(finished)
    assert finished.report["reference_services"] == list(SERVICES)


def test_two_runs_at_once_keep_apart_on_loopback_and_print_no_password(cleanup, exported):
    first, second = (Run(cleanup, "up", "--compose", exported.file) for _ in range(2))
    printed = first.await_ready() + second.await_ready()
    containers = first.containers() + second.containers()
    assert len({it["Id"] for it in containers}) == 20
    assert published_on(containers) == {"127.0.0.1"}
    passwords = {it["Command"].split()[-1] for it in containers if "requirepass" in it["Command"]}
    assert len(passwords) == 2
    assert not any(password in printed for password in passwords)

    first.process.terminate()
    first.finish()
    gateway = re.findall("GATEWAY_URL=(.+)", printed)[1]
    assert commands.run("chaos", "n_plus_one", "--gateway", gateway).returncode == 0
    second.process.terminate()
    second.finish()
    assert first.leftovers() + second.leftovers() == []


def test_an_exporter_in_a_container_fails_g10(exported, tmp_path):
    config = exported.config()
    config["services"]["fx"]["environment"]["OTEL_EXPORTER_OTLP_ENDPOINT"] = "http://fx:4318"
    file = exported.variant(config)
    finished = commands.check(tmp_path, "--compose", file, "--scenario", "G10/*-exports-*")
    assert finished.returncode == 1, finished.stdout + finished.stderr
    assert "OTEL_EXPORTER_OTLP_ENDPOINT is set in fx" in finished.stdout
