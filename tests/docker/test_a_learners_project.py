"""One project with all that people add to theirs, run once by each generation of Compose."""

import pickle
import shutil
import socket
from contextlib import ExitStack
from types import SimpleNamespace

import httpx
import pytest
import yaml

from ledgerline_contracts import SERVICES, operations
from ledgerline_support.common.waiting import wait_until
from ledgerline_support.stack.faults import Faults
from ledgerline_support.stack.parts import run_to_end
from ledgerline_support.targets.compose.target import ComposeTarget
from ledgerline_support.targets.target import Launch
from tests.docker.projects import STAND_INS
from tests.docker.runs import PATIENCE

pytestmark = pytest.mark.docker
PYTHON = STAND_INS["LEDGERLINE_PYTHON_IMAGE"]


def write_project(exported, folder, generation):
    config = exported.config()
    services = config["services"]
    for name in (*SERVICES, "seed"):
        services[name]["build"]["context"] = str(exported.folder)
    services["postgres"] |= {"env_file": ".env", "command": "postgres -c max_connections=200"}
    del services["postgres"]["environment"]["POSTGRES_PASSWORD"]
    services["ledger"]["environment"]["POSTGRES_DSN"] += "?search_path=public"
    # Only by its second network does the gateway reach fx, and only by that name.
    config["networks"] = {"rates": None}
    services["gateway"]["networks"] = ["default", "rates"]
    services["gateway"]["environment"]["FX_URL"] = "http://exchange:8004"
    services["fx"]["networks"] = {"default": None, "rates": {"aliases": ["exchange"]}}
    services["risk"]["volumes"] = ["./source:/source", "/source/node_modules"]
    services["risk"]["environment"]["OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"] = "http://pages"
    services["pages"] = {
        "image": PYTHON,
        "command": "python -m http.server 3100 --directory /source",
        "volumes": ["./source:/source:ro", "./never made:/data"],
        "ports": ["3101:3100"],
    }
    services["probe"] = {"image": PYTHON, "network_mode": "host"}
    services["unbuilt"] = {"build": {"context": "source"}}
    if generation == "current":
        config["configs"] = {"motto": {"content": "cost: $$5"}}
        config["secrets"] = {"token": {"environment": "TOKEN"}}
        hook = {"command": "sh -c 'echo started >> /tmp/hook'"}
        services["fx"] |= {"configs": ["motto"], "secrets": ["token"], "post_start": [hook]}
        services["seed"] |= {
            "configs": ["motto"],
            "entrypoint": ["sh", "-c", 'cat /motto && echo && "$$@"', "sh"],
        }
    (folder / "compose.yaml").write_text(yaml.safe_dump(config))
    (folder / "compose.override.yaml").write_text("services: {risk: {environment: {ODD: '='}}}")
    (folder / ".env").write_text("POSTGRES_PASSWORD=the-learners\nTOKEN=t0ken\n")
    (folder / "source").mkdir()
    (folder / "source/main.js").write_text("theirs")


@pytest.fixture(scope="module")
def copy(generation, exported, tmp_path_factory):
    folder = tmp_path_factory.mktemp("learner")
    write_project(exported, folder, generation)
    said = []
    launch = Launch(exports=lambda service, host: {"SUITE": f"http://{host}:1/{service}"})
    with ExitStack() as cleanup:
        target = ComposeTarget((folder / "compose.yaml",), "1").prepared(cleanup, said.append)
        stack = pickle.loads(pickle.dumps(target)).open(cleanup, said.append, launch)
        yield SimpleNamespace(stack=stack, folder=folder, said="\n".join(said))
    shutil.rmtree(folder)


def inside(copy, name, script):
    code, output = copy.stack.parts[name].container.exec_run(["sh", "-ec", script])
    assert code == 0, output
    return output.decode()


def restart(stack, service, variables):
    faults = Faults(stack)
    stack.override(service, variables)
    faults.inflict(service, "stopped")
    faults.restore()


def test_the_override_file_is_merged(copy):
    assert copy.stack.parts["risk"].environment["ODD"] == "="
    assert copy.stack.description.endswith("compose.override.yaml")


def test_a_service_is_on_each_of_its_networks(copy):
    assert copy.stack.api().call(operations.RATES).exchange.status == 200


def test_other_services_run_or_are_named(copy):
    url = copy.stack.reach("http://localhost:3101/main.js")
    assert url == copy.stack.reach("http://pages:3100/main.js")

    def served():
        try:
            return httpx.get(url, trust_env=False).text
        except httpx.TransportError:
            return None

    assert wait_until(served, PATIENCE) == "theirs"
    assert "Left out of the copy: probe sets network_mode" in copy.said
    assert "Left out of the copy: unbuilt has no image" in copy.said


def test_a_service_writes_to_a_copy_of_its_folder(copy):
    script = "cd /source; cat main.js; echo ours > main.js; touch new; ls"
    assert inside(copy, "risk", script) == "theirsmain.js\nnew\nnode_modules\n"
    assert [it.read_text() for it in (copy.folder / "source").iterdir()] == ["theirs"]
    assert not (copy.folder / "never made").exists()


def test_only_the_copy_has_fsync_off(copy):
    assert copy.stack.stores.value("SHOW fsync") == "off"


def test_the_services_export_to_the_suite(copy):
    for service in SERVICES:
        part = copy.stack.parts[service]
        assert part.environment["SUITE"] == f"http://{copy.stack.suite_host}:1/{service}"
        assert "ledgerline_instrumented" in part.container.attrs["Config"]["Cmd"]
    assert "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT" not in copy.stack.parts["risk"].environment


def test_configs_secrets_and_hooks_are_there_at_each_start(copy, generation):
    if generation == "1.29":
        pytest.skip("Compose 1 has none of these")
    restart(copy.stack, "fx", {})
    seen = inside(copy, "fx", "cat /motto /run/secrets/token /tmp/hook")
    assert seen == "cost: $5t0kenstarted\nstarted\n"
    assert "cost: $5" in run_to_end(copy.stack.seeder("ledgerline", "1"), PATIENCE)


def test_a_service_is_pointed_at_the_suite_and_back(copy):
    stack = copy.stack
    with socket.create_server((stack.suite_host, 0)) as listener:
        listener.settimeout(PATIENCE)
        here = f"http://{stack.suite_host}:{listener.getsockname()[1]}"
        restart(stack, "gateway", {"FX_URL": here})
        call = stack.api().send(operations.RATES)
        with listener.accept()[0] as connection:
            assert connection.recv(4) == b"GET "
        call.future.result()
    restart(stack, "gateway", {})
    # The gateway finds a service whose container has been replaced, too.
    restart(stack, "fx", {"PRICE": "$5"})
    assert stack.parts["fx"].environment["PRICE"] == "$5"
    stack.api().get(operations.RATES)
    restart(stack, "fx", {})
    assert "PRICE" not in stack.parts["fx"].environment
    assert "SUITE" in stack.parts["fx"].environment


def test_the_kernel_and_the_engine_agree_on_memory(copy):
    risk = copy.stack.parts["risk"]
    assert risk._memory_by_kernel() == pytest.approx(risk._memory_by_engine(), rel=0.1)
