"""What the copy changes in a configuration. None of this needs an engine."""

import copy
from itertools import count
from pathlib import Path

import pytest

from ledgerline_support.common.errors import CannotRun
from ledgerline_support.targets.compose import mounts
from ledgerline_support.targets.compose.builds import image_sources
from ledgerline_support.targets.compose.fence import needs_outside
from ledgerline_support.targets.compose.isolation import isolate
from ledgerline_support.targets.compose.selection import NEEDED, Selection
from ledgerline_support.targets.control.route import Route

LABELS = {"labels": {"ledgerline.run": "run"}}
STARTED = {"condition": "service_started"}


def services_with(**changes):
    return {name: {"image": name} | changes.get(name, {}) for name in (*NEEDED, *changes)}


def isolated(top=None, folder=Path("/project"), **changes):
    config = {"services": services_with(**changes)} | (top or {})
    before = copy.deepcopy(config)
    result = isolate(config, folder, "run", count(20_000).__next__)
    assert config == before
    return result


def service(name, **keys):
    return isolated(**{name: keys}).config["services"][name]


def chosen(**changes):
    """The services that run, and what was said of the others."""
    said = []
    return Selection(services_with(**changes), said.append).services, "\n".join(said)


def test_only_our_ports_are_published():
    assert service("fx", ports=["8004:8004", "9229:9229"])["ports"] == ["127.0.0.1:20004:8004"]
    assert service("seed", ports=["80:80"])["ports"] == []


def test_another_services_ports_move_to_ours():
    written = ["0.0.0.0:81-82:1-2/tcp", "3", "53:53/udp", {"target": 4, "published": "84"}]
    ports = [it for it in isolated(loki={"ports": written}).ports if it.service == "loki"]
    assert [(it.theirs, it.inner) for it in ports] == [(81, 1), (82, 2), (None, 3), (84, 4)]


def test_a_container_name_lives_on_as_an_alias():
    fx = service("fx", container_name="rates", networks={"back": {"ipv4_address": "10.0.0.2"}})
    assert "container_name" not in fx
    assert fx["networks"] == {"back": {"aliases": ["rates"]}}


def test_nothing_restarts_or_multiplies_a_container_but_its_limits_stay():
    limits = {"resources": {"limits": {"memory": "1G"}}}
    fx = service("fx", restart="always", scale=2, deploy={"replicas": 3} | limits)
    assert not {"restart", "scale"} & fx.keys()
    assert fx["deploy"] == limits


def test_volumes_and_networks_are_new_and_labelled():
    theirs = {"name": "theirs", "external": True}
    top = {"volumes": {"data": theirs}, "networks": {"back": theirs}}
    config = isolated(top, fx={"networks": {"back": None}}).config
    assert config["volumes"] == {"data": LABELS}
    assert config["networks"] == {"back": LABELS, "default": LABELS}
    assert all(it["labels"] == LABELS["labels"] for it in config["services"].values())


def bind(target):
    return {"type": "bind", "source": "/far", "target": target}


@pytest.mark.parametrize(
    ("name", "mount", "becomes"),
    [
        ("redis", "/my data:/data:rw", {"type": "volume", "target": "/data"}),
        ("postgres", "/d:/var/lib:rw", {"type": "volume", "target": "/var/lib"}),
        ("postgres", "/d:/chosen:rw", {"type": "volume", "target": "/chosen"}),
        ("redis", bind("/data"), {"type": "volume", "target": "/data"}),
        ("redis", "/r.conf:/data/r.conf:rw", "/r.conf:/data/r.conf:ro"),
        ("postgres", "/i:/docker-entrypoint-initdb.d", "/i:/docker-entrypoint-initdb.d:ro"),
        ("fx", "/src:/data:rw,z", "/src:/data:ro,z"),
        ("fx", bind("/a"), bind("/a") | {"read_only": True}),
        ("redis", "named:/data:rw", "named:/data:rw"),
        ("fx", "/anonymous", "/anonymous"),
    ],
)
def test_no_host_path_stays_writable(name, mount, becomes):
    assert service(name, volumes=[mount], environment={"PGDATA": "/chosen/pg"})["volumes"] == [
        becomes
    ]


def test_a_large_folder_is_copied_only_if_a_mount_inside_it_has_no_place(tmp_path, monkeypatch):
    def copies():
        volumes = [f"{tmp_path}:/app:rw", "/app/node_modules"]
        return [it.source for it in isolated(folder=tmp_path, fx={"volumes": volumes}).copies]

    (tmp_path / "main.js").write_text("x" * 10_000)
    (tmp_path / "node_modules").mkdir()
    assert copies() == [tmp_path]
    monkeypatch.setattr(mounts, "_MOST_COPIED_BYTES", 10_000)
    assert copies() == []
    (tmp_path / "node_modules").rmdir()
    assert copies() == [tmp_path]


def test_a_single_file_stays_a_read_only_mount(tmp_path):
    (tmp_path / "a.yaml").touch()
    config = isolated(folder=tmp_path, fx={"volumes": [f"{tmp_path}/a.yaml:/a.yaml:rw"]}).config
    assert config["services"]["fx"]["volumes"] == [f"{tmp_path}/a.yaml:/a.yaml:ro"]


def test_an_image_is_built_under_a_name_of_ours():
    sources = image_sources(
        {
            "fx": {"image": "mine", "build": {"context": "/src", "tags": ["mine:1"]}},
            "risk": {"image": "mine"},
            "ledger": {"build": {"context": "/other"}},
        }
    )
    assert sources["fx"]["image"] == sources["risk"]["image"] != sources["ledger"]["image"]
    assert "mine" not in str(sources)


def test_other_services_run_unless_they_have_no_replicas():
    services, said = chosen(loki={}, base={"scale": 0}, tool={"deploy": {"replicas": 0}})
    assert (services.keys(), said) == ({*NEEDED, "loki"}, "")


@pytest.mark.parametrize(
    ("keys", "word"),
    [
        ({"network_mode": "host"}, "network_mode"),
        ({"privileged": True}, "privileged"),
        ({"volumes": ["/var/run/docker.sock:/s:ro"]}, "/var/run/docker.sock"),
        ({"environment": {"TO": "postgres://u:pw@theirs/db"}}, "TO leads to theirs"),
        ({"environment": {"PGHOST": "theirs"}}, "PGHOST leads to theirs"),
    ],
)
def test_an_unsafe_service_is_left_out_with_those_that_need_it(keys, word):
    services, said = chosen(
        shipper=keys,
        page={"depends_on": {"shipper": STARTED}},
        fx={"depends_on": {"shipper": STARTED | {"required": False}}},
    )
    assert services.keys() == {*NEEDED}
    assert word in said
    assert "page depends on shipper" in said
    assert "pw" not in said


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"network_mode": "host"}, "fx sets network_mode"),
        ({"volumes_from": ["container:theirs:rw"]}, "fx takes volumes_from"),
        ({"environment": {"REDIS_URL": "redis://:pw@theirs"}}, "fx's REDIS_URL leads to theirs,"),
        ({"environment": {"POSTGRES_DSN": "postgres://postgres/d?host=theirs"}}, "to theirs,"),
        ({"environment": {"POSTGRES_DSN": "postgres://postgres,theirs/d"}}, "to theirs,"),
        (
            {"environment": {"REDIS_URL": "redis://redis"}, "extra_hosts": ["redis=192.0.2.1"]},
            "fx's REDIS_URL leads to redis,",
        ),
        ({"links": ["pooler"]}, "pooler could write elsewhere: its DB_HOST leads to theirs,"),
    ],
)
def test_what_cannot_be_kept_apart_is_refused(keys, message):
    with pytest.raises(CannotRun, match=message):
        chosen(fx=keys, pooler={"environment": {"DB_HOST": "theirs"}})


def test_the_seed_is_not_told_of_the_owners_other_database():
    services, said = chosen(seed={"environment": {"DATABASE_URL": "postgres://theirs", "A": "1"}})
    assert services["seed"]["environment"] == {"A": "1"}
    assert "seed's DATABASE_URL leads to theirs" in said


def test_an_address_may_use_any_name_of_a_service():
    chosen(redis={"container_name": "Cache"}, fx={"environment": {"REDIS_URL": "redis://Cache"}})


def test_missing_services_are_named():
    with pytest.raises(CannotRun, match="no service redis, seed"):
        Selection({name: {} for name in NEEDED[:-2]}, print)


def test_in_a_vm_a_container_dials_the_suite_by_name_with_its_own_login():
    own = {"POSTGRES_DSN": "postgres://fx:own@postgres/d?pool=2", "HTTP_PROXY": "http://proxy"}
    given = {"POSTGRES_DSN": "postgres://u:p@127.0.0.1:9/d", "FX_URL": "http://127.0.0.1:8/v1"}
    assert Route("127.0.0.1", "outside").translate(given | {"N": "1"}, own) == {
        "POSTGRES_DSN": "postgres://fx:own@outside:9/d?pool=2",
        "FX_URL": "http://outside:8/v1",
        "N": "1",
        "NO_PROXY": "outside",
        "no_proxy": "outside",
    }


@pytest.mark.parametrize(
    ("log", "opened"),
    [
        ("go: downloading example.org/redis/v9 v9.7.0", True),
        ("ERROR: No matching distribution found for psycopg", True),
        ("failed to create gRPC connection to collector: context deadline exceeded", True),
        ("dial tcp 172.17.0.1:5433: connect: no route to host", False),
        ("Downloading done\nconnect EHOSTUNREACH 172.17.0.1:5432", False),
        ("otlp exporter ready\ncannot reach the database", False),
        ("OperationalError (Background on this error at: https://example.org/e/20)", False),
    ],
)
def test_the_fence_goes_only_for_a_failure_that_is_not_a_stores(log, opened):
    assert needs_outside(log.splitlines()) == opened
