"""A project that its developer started, and expects to find as it was."""

from contextlib import ExitStack

import httpx
import pytest

from ledgerline_contracts import SERVICES
from ledgerline_support.common.waiting import wait_until
from ledgerline_support.targets.control.containers import RUN_LABEL, engine
from tests import commands
from tests.docker.projects import DevelopersProject
from tests.docker.runs import PATIENCE, Run

pytestmark = pytest.mark.docker
# Logs, a second seed, memory, a stop, a pause, a crash and other variables.
EACH_KIND_OF_CONTROL = [
    "G2/a-health-answer-*",
    "G4/the-same-seed-*",
    "G6/risk-keeps-memory-for-*",
    "G9/with-fx-stopped-*",
    "G9/with-redis-frozen-*",
    "G9/events-that-redis-missed-*",
    "G9/a-consumer-applies-each-event-once-*",
]


@pytest.fixture(scope="module")
def project(exported, tmp_path_factory):
    with ExitStack() as cleanup, pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        project = DevelopersProject(exported, cleanup)
        project.bring_up()
        yield project


def call(project, method, path, body=None):
    url = project.addresses().urls["gateway"] + path
    return httpx.request(method, url, json=body, trust_env=False).raise_for_status().json()["data"]


def open_account(project):
    account = call(project, "POST", "/api/accounts", {"holder_name": "Dev", "currency": "EUR"})
    return f"/api/accounts/{account['id']}"


def set_flags(project):
    return call(project, "PUT", "/api/chaos", {"flags": {"retry_storm": {"attempts": 7}}})["flags"]


def states(project):
    return {name: it.state()["Status"] for name, it in project.containers().items()}


def test_it_stops_quickly_and_comes_up_again_with_its_data(project):
    account = open_account(project)
    for name in SERVICES:
        container = project.containers()[name].container
        container.stop(timeout=5)
        assert container.wait()["StatusCode"] != 137, f"{name} had to be killed"
    project.compose("down")
    project.bring_up()
    assert call(project, "GET", account)["holder_name"] == "Dev"


def test_a_compose_run_of_the_same_file_leaves_it_alone(project, cleanup):
    def belongings():
        return (
            {it.container.id: it.state()["StartedAt"] for it in project.containers().values()},
            engine().volumes.get(f"{project.name}-redis").attrs["Name"],
            engine().networks.get(f"{project.name}-network").id,
            engine().images.get(project.image).id,
            (project.data / "postmaster.pid").read_text(),
        )

    account, flags, before = open_account(project), set_flags(project), belongings()
    # A change to the source, so that a build under the developer's tag would move that tag.
    edit = project.file.parent / "reference/ledgerline_reference/edited.py"
    edit.touch()
    cleanup.callback(edit.unlink)
    stray = project.addresses().environment()
    run = Run(cleanup, "up", "--compose", project.file, env=stray)
    run.await_ready()
    mounts = [mount for it in run.containers() for mount in it["Mounts"]]
    assert not [it for it in mounts if project.name in it["Source"] + it.get("Name", "")]
    run.process.terminate()
    run.finish()
    assert run.leftovers() == []
    assert belongings() == before
    assert call(project, "GET", account)["holder_name"] == "Dev"
    assert call(project, "GET", "/api/chaos")["flags"] == flags


def test_attached_it_passes_each_kind_of_control_and_gets_its_flags_back(project, tmp_path):
    flags, before = set_flags(project), states(project)
    chosen = [word for it in EACH_KIND_OF_CONTROL for word in ("--scenario", it)]
    finished = commands.check(tmp_path, "--attach", "--project", project.name, *chosen)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    verdicts = [it["verdict"] for it in finished.report["scenarios"]]
    assert verdicts == ["pass"] * len(EACH_KIND_OF_CONTROL)
    assert states(project) == before
    assert call(project, "GET", "/api/chaos")["flags"] == flags


@pytest.mark.parametrize(
    ("ending", "scenario", "name", "fault"),
    [
        ("terminate", "G9/with-risk-frozen-*", "risk", "paused"),
        ("kill", "G9/with-risk-frozen-*", "risk", "paused"),
        ("kill", "G5/without-redis-*", "redis", "exited"),
    ],
)
def test_attached_it_is_put_back_after_a_signal(project, cleanup, ending, scenario, name, fault):
    flags, before = set_flags(project), states(project)
    part = project.containers()[name]
    attach = ["check", "--attach", "--project", project.name, "--scenario"]
    run = Run(cleanup, *attach, scenario)
    assert wait_until(lambda: part.state()["Status"] == fault, PATIENCE / 4), run.finish()
    getattr(run.process, ending)()
    run.finish()
    assert states(project) == before
    assert call(project, "GET", "/api/chaos")["flags"] == flags


@pytest.mark.parametrize("ending", ["terminate", "kill"])
def test_attached_a_twin_gives_way_to_the_owners_container_after_a_signal(project, cleanup, ending):
    def twins():
        labels = [RUN_LABEL, "com.docker.compose.service=gateway"]
        return engine().api.containers(filters={"label": labels, "network": network})

    before, network = states(project), f"{project.name}-network"
    attach = ["check", "--attach", "--project", project.name]
    run = Run(cleanup, *attach, "--scenario", "G9/the-gateway-neither-*")
    assert wait_until(twins, PATIENCE), run.finish()
    getattr(run.process, ending)()
    run.finish()
    assert (states(project), twins()) == (before, [])
