"""The reference's container files repeat facts that are stated elsewhere."""

import re
import tomllib

import yaml

from ledgerline_contracts import SERVICES
from ledgerline_contracts.services import DEFAULT_POSTGRES_DSN, DEFAULT_REDIS_URL, DEFAULT_SEED
from ledgerline_support.run.options import Options
from ledgerline_support.targets.control.project import CONTAINER_PORTS
from tests.commands import ROOT

REFERENCE = ROOT / "reference"
WITH_DEFAULTS = re.sub(r"\$\{\w+:-(.*?)}", r"\1", (REFERENCE / "compose.yaml").read_text())
COMPOSE = yaml.safe_load(WITH_DEFAULTS)["services"]
PROFILE = {name: it for name, it in COMPOSE.items() if it.get("profiles") == ["observability"]}


def configuration(name):
    return yaml.safe_load((REFERENCE / "observability" / name).read_text())


def test_the_requirements_are_what_the_reference_needs_of_the_projects():
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    source = "".join(file.read_text() for file in REFERENCE.rglob("*.py"))
    # uvicorn takes up httptools by itself.
    imported = {"httptools", *re.findall(r"^\s*(?:from|import) (\w+)", source, re.MULTILINE)}
    imported |= {"opentelemetry_sdk", "opentelemetry_exporter_otlp_proto_http"}
    needed = [it for it in declared if re.match(r"[\w-]+", it)[0].replace("-", "_") in imported]
    listed = (REFERENCE / "requirements.txt").read_text().splitlines()
    assert sorted(line for line in listed if line and not line.startswith("#")) == sorted(needed)


def test_the_images_are_pinned_alike():
    assert COMPOSE["postgres"]["image"] == Options.model_fields["postgres_image"].default
    assert COMPOSE["redis"]["image"] == Options.model_fields["redis_image"].default
    base = COMPOSE["seed"]["build"]["args"]["PYTHON_IMAGE"]
    assert f"ARG PYTHON_IMAGE={base}\n" in (REFERENCE / "Dockerfile").read_text()


def test_the_default_ports_are_published_on_loopback_only():
    published = {name: it["ports"] for name, it in COMPOSE.items() if "ports" in it}
    assert all(port.startswith("127.0.0.1:") for name in PROFILE for port in published.pop(name))
    assert published == {
        name: [f"127.0.0.1:{port}:{port}"] for name, port in CONTAINER_PORTS.items()
    }


def test_the_contracts_defaults_reach_the_stores():
    for name in (*SERVICES, "seed"):
        environment = COMPOSE[name]["environment"]
        assert environment["POSTGRES_DSN"] == DEFAULT_POSTGRES_DSN.replace("localhost", "postgres")
        assert environment["REDIS_URL"] == DEFAULT_REDIS_URL.replace("localhost", "redis")
        assert str(environment["SEED"]) == DEFAULT_SEED


def test_postgres_keeps_its_data_safely_where_existing_volumes_have_it():
    postgres = COMPOSE["postgres"]
    assert "sync" not in str(postgres)
    assert postgres["volumes"] == ["postgres-data:/var/lib/postgresql/data"]
    assert postgres["environment"]["PGDATA"] == "/var/lib/postgresql/data"


def test_no_back_end_reports_its_usage():
    assert configuration("loki.yaml")["analytics"] == {"reporting_enabled": False}
    assert configuration("tempo.yaml")["usage_report"] == {"reporting_enabled": False}
    assert PROFILE["grafana"]["environment"]["GF_ANALYTICS_REPORTING_ENABLED"] == "false"


def test_the_profiles_parts_find_each_other():
    for service in PROFILE.values():
        assert all((REFERENCE / it.partition(":")[0]).is_file() for it in service["volumes"])
    [job] = configuration("prometheus.yaml")["scrape_configs"]
    assert job["static_configs"] == [
        {"targets": [f"{it}:{CONTAINER_PORTS[it]}"], "labels": {"service": it}} for it in SERVICES
    ]
    sources = configuration("datasources.yaml")["datasources"]
    assert {it["uid"] for it in sources} == {"prometheus", "loki", "tempo"}
    addresses = re.findall(
        r"http://(\w+):(\d+)", str([sources, configuration("instrumented.yaml")])
    )
    assert addresses
    for host, port in addresses:
        assert f"127.0.0.1:{port}:{port}" in PROFILE[host]["ports"]
