"""Projects that `docker compose up` takes, read by each generation of Compose."""

import json
import subprocess

import pytest

from ledgerline_support.targets.compose.builds import image_sources
from ledgerline_support.targets.compose.reading import merged_files, read_project
from ledgerline_support.targets.compose.selection import NEEDED
from ledgerline_support.targets.compose.tool import ComposeTool, installed_command, write
from tests.docker.projects import with_plugins

pytestmark = pytest.mark.docker
DSN = {"POSTGRES_DSN": "postgres://u:${POSTGRES_PASSWORD}@postgres/d"}


def project(folder, env="", **changes):
    services = {name: {"image": "a"} | changes.get(name, {}) for name in (*NEEDED, *changes)}
    (folder / "compose.yaml").write_text(json.dumps({"services": services}))
    (folder / ".env").write_text(env)
    return folder / "compose.yaml"


def read(*files):
    tool = ComposeTool.installed(files[0].parent)
    return read_project(tool, merged_files(files))[1]["services"]


def layer(file, image):
    file.write_text(f"services: {{fx: {{image: {image}}}}}")
    return file


def test_which_files_are_merged(tmp_path, monkeypatch):
    base = project(tmp_path)
    override, other = (layer(tmp_path / it, "b") for it in ("compose.override.yaml", "ci.yaml"))
    assert merged_files([base]) == [base, override]
    assert merged_files([other]) == [other]
    assert merged_files([base, other]) == [base, other]
    assert merged_files([base, base]) == [base]
    (tmp_path / ".env").write_text("COMPOSE_FILE=compose.yaml:ci.yaml\r\n", "utf-8-sig")
    assert merged_files([base]) == [base, other]
    monkeypatch.setenv("COMPOSE_FILE", "/some/other/project.yaml")
    assert merged_files([base]) == [base, override]


def test_later_files_win_and_odd_values_stay_text(generation, tmp_path):
    odd = {"A": "=", "B": "<<", "C": "08", "D": "1e3", "E": "no", "F": "$$x"}
    base = project(tmp_path, fx={"environment": odd})
    fx = read(base, layer(tmp_path / "b.yaml", "b"), layer(tmp_path / "c.yaml", "c"))["fx"]
    assert (fx["image"], fx["environment"]) == ("c", odd)


def test_profiles_are_as_the_project_sets_them_but_the_seed_always_runs(generation, tmp_path):
    # Compose 1 itself refuses a missing file in any profile.
    missing = {"env_file": "gone.env"} if generation == "current" else {}
    file = project(
        tmp_path,
        "COMPOSE_PROFILES=watch",
        seed={"profiles": ["tools"]},
        loki={"profiles": ["watch"]},
        wipe={"profiles": ["tools"]} | missing,
    )
    assert read(file).keys() == {*NEEDED, "loki"}


@pytest.mark.parametrize(
    ("postgres", "random"),
    [({"env_file": ".env"}, False), ({"environment": ["POSTGRES_PASSWORD"]}, True)],
)
def test_a_password_is_random_only_if_both_ends_take_it(generation, tmp_path, postgres, random):
    file = project(
        tmp_path, "POSTGRES_PASSWORD=own", postgres=postgres, ledger={"environment": DSN}
    )
    services = read(file)
    password = services["postgres"]["environment"]["POSTGRES_PASSWORD"]
    assert f":{password}@" in services["ledger"]["environment"]["POSTGRES_DSN"]
    assert (password != "own") == random


def test_a_build_may_start_from_a_service_that_never_runs(tmp_path, monkeypatch):
    """Up to Compose's plan, since the build itself needs a newer engine than Debian's."""
    monkeypatch.setenv("DOCKER_CONFIG", with_plugins(tmp_path, "docker-compose", "docker-buildx"))
    on_base = {"context": ".", "additional_contexts": {"base": "service:base"}}
    base = {"image": "base", "build": {"context": ".", "dockerfile": "Base"}, "scale": 0}
    services = read(project(tmp_path, fx={"build": on_base}, base=base))
    file = write(tmp_path / "images.yaml", {"services": image_sources(services)})
    command = [*installed_command(), "--file", file, "build", "--print", "fx"]
    plan = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)["target"]
    assert plan["fx"]["contexts"] == {"base": "target:base"}
    assert plan["base"]["tags"][0].startswith("ledgerline-build-")
