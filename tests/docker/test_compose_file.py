import copy

import pytest

from ledgerline_support.common.errors import CannotRun
from ledgerline_support.targets.compose.isolation import NEEDED, isolate
from ledgerline_support.targets.control.project import CONTAINER_PORTS

PORTS = {name: 20_000 + port for name, port in CONTAINER_PORTS.items()}
LABELS = {"labels": {"ledgerline.run": "run"}}


def isolated(top=None, **changes):
    services = {name: {"image": name} | changes.get(name, {}) for name in {*NEEDED, *changes}}
    config = {"services": services} | (top or {})
    before = copy.deepcopy(config)
    result = isolate(config, "run", PORTS)
    assert config == before
    return result


def service(name, **keys):
    return isolated(**{name: keys})["services"][name]


def test_only_our_ports_are_published():
    assert service("fx", ports=["8004:8004", "9229:9229"])["ports"] == ["127.0.0.1:28004:8004"]
    assert service("seed", ports=["80:80"])["ports"] == []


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
    config = isolated(top, fx={"networks": {"back": None}})
    assert config["volumes"] == {"data": LABELS}
    assert config["networks"] == {"back": LABELS, "default": LABELS}
    assert all(it["labels"] == LABELS["labels"] for it in config["services"].values())


@pytest.mark.parametrize(
    ("name", "mount", "becomes"),
    [
        ("redis", "/my data:/data:rw", {"type": "volume", "target": "/data"}),
        ("postgres", "/d:/var/lib:rw", {"type": "volume", "target": "/var/lib"}),
        ("postgres", "/d:/chosen:rw", {"type": "volume", "target": "/chosen"}),
        ("redis", {"type": "bind", "target": "/data"}, {"type": "volume", "target": "/data"}),
        ("redis", "/r.conf:/data/r.conf:rw", "/r.conf:/data/r.conf:ro"),
        ("postgres", "/i:/docker-entrypoint-initdb.d", "/i:/docker-entrypoint-initdb.d:ro"),
        ("fx", "/src:/data:rw,z", "/src:/data:ro,z"),
        ("fx", {"type": "bind", "target": "/a"}, {"type": "bind", "target": "/a", "read_only": 1}),
        ("redis", "named:/data:rw", "named:/data:rw"),
        ("fx", "/anonymous", "/anonymous"),
    ],
)
def test_no_host_path_stays_writable(name, mount, becomes):
    assert service(name, volumes=[mount], environment={"PGDATA": "/chosen/pg"})["volumes"] == [
        becomes
    ]


def test_an_image_is_built_once_and_under_a_name_of_ours():
    build = {"context": "/src", "tags": ["mine:1"]}
    services = isolated(
        fx={"image": "mine", "build": build},
        risk={"image": "mine"},
        ledger={"build": {"context": "/other"}},
    )["services"]
    assert services["fx"]["image"] == services["risk"]["image"] != services["ledger"]["image"]
    assert "mine" not in str(services)
    assert sum("build" in it for it in services.values()) == 2


def test_other_services_stay_only_if_the_stack_depends_on_them():
    needs = {"depends_on": {"pooler": {"condition": "service_started"}}}
    services = isolated(fx=needs, pooler={"links": ["cache:c"]}, cache={}, grafana={})["services"]
    assert services.keys() == {*NEEDED, "pooler", "cache"}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"network_mode": "host"}, "fx sets network_mode"),
        ({"volumes_from": ["container:theirs:rw"]}, "fx takes volumes_from"),
        ({"environment": {"REDIS_URL": "redis://:pw@theirs"}}, "fx's REDIS_URL leads to theirs,"),
    ],
)
def test_what_cannot_be_kept_apart_is_refused(keys, message):
    with pytest.raises(CannotRun, match=message):
        isolated(fx=keys)


def test_an_address_may_use_any_name_of_a_service():
    isolated(redis={"container_name": "Cache"}, fx={"environment": {"REDIS_URL": "redis://Cache"}})


def test_missing_services_are_named():
    with pytest.raises(CannotRun, match="no service redis, seed"):
        isolate({"services": {name: {} for name in NEEDED[:-2]}}, "run", PORTS)
