import re
import time

import pytest

from ledgerline_support.targets.control.containers import engine
from tests import commands
from tests.docker.runs import Run

pytestmark = [pytest.mark.docker, pytest.mark.usefixtures("stand_in_images")]


def refusal(*words, **options):
    finished = commands.run("check", *words, timeout=20, **options)
    assert finished.returncode == 2, finished.stdout + finished.stderr
    [line] = finished.stderr.splitlines()
    return line


def test_a_missing_file(tmp_path):
    assert "gone.yaml: there is no such file" in refusal("--compose", tmp_path / "gone.yaml")


@pytest.mark.parametrize("text", ["services: [unclosed", "- a list", "services: {fx: {imgae: a}}"])
def test_an_invalid_file(tmp_path, text):
    (tmp_path / "bad.yaml").write_text(text)
    assert re.match(
        "Compose cannot read .*bad.yaml: .", refusal("--compose", tmp_path / "bad.yaml")
    )


def test_a_missing_service(exported):
    config = exported.config()
    del config["services"]["notifier"]
    assert "has no service notifier" in refusal("--compose", exported.variant(config))


def test_an_unknown_project():
    assert "No Compose project 'nobodys'" in refusal("--attach", "--project", "nobodys")


@pytest.mark.parametrize("option", ["--stores", "--compose", "--project"])
def test_no_engine(exported, tmp_path, option):
    value = {"--stores": "docker", "--compose": exported.file, "--project": "any"}[option]
    nowhere = {"DOCKER_HOST": f"unix://{tmp_path}/none"}
    assert refusal(option, value, env=nowhere) == "No Docker engine answers."


@pytest.mark.parametrize("name", ["redis", "seed", "risk"])
def test_a_container_that_exits_at_once(cleanup, exported, name):
    config = exported.config()
    script = "echo no luck with $${REDISCLI_AUTH:-} $${POSTGRES_DSN:-}; exit 7"
    config["services"][name]["command"] = ["sh", "-c", script]
    run = Run(cleanup, "check", "--jobs", "1", "--compose", exported.variant(config))
    run.await_first_container()
    since = int(time.time())
    printed = run.finish()
    assert run.process.returncode == 2
    assert re.search(rf"{name} exited with 7: no luck with .*\*\*\*", printed)
    assert not re.search("[0-9a-f]{32}", printed)
    assert run.leftovers() == []
    labels = [f"ledgerline.run={run.id}", f"com.docker.compose.service={name}"]
    # Rounded up, or the events of the current second would be cut off.
    events = engine().events(since, int(time.time()) + 1, {"label": labels}, decode=True)
    times = {it["Action"]: it["time"] for it in events}
    assert times["destroy"] - times["die"] < 15


def test_a_failing_build(exported):
    (exported.folder / "Broken").write_text("FROM ledgerline-stand-in/python\nRUN echo oh && false")
    config = exported.config()
    config["services"]["fx"]["build"] = {"context": ".", "dockerfile": "Broken"}
    finished = commands.run("check", "--compose", exported.variant(config))
    assert finished.returncode == 2
    assert "the build of fx exited with" in finished.stderr
    assert "echo oh && false" in finished.stderr
    assert not [it for it in engine().api.containers(all=True) if "echo oh" in it["Command"]]
