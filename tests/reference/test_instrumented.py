"""The instrumented reference shows every fault and names none, also in a real Prometheus."""

import json
import re
import subprocess
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass

import httpx
import pytest
import yaml

from ledgerline_contracts import FLAGS, OUTAGE_MERCHANT, SERVICES, ChaosConfig, operations
from ledgerline_contracts.events import RATES_KEY
from ledgerline_contracts.services import DOWNSTREAM
from ledgerline_support.client.chaos import ChaosControl
from ledgerline_support.common.waiting import wait_until
from ledgerline_support.evidence.telemetry.receiver import Receiver
from ledgerline_support.evidence.telemetry.scraping import scrape
from ledgerline_support.oracle.bank import Bank
from ledgerline_support.run.options import Options
from ledgerline_support.stack.ports import reserve_port
from ledgerline_support.targets.target import Launch
from tests.commands import run
from tests.programs import program

PATIENCE = 60
ALL_ON = {name: {} for name in FLAGS} | {
    "slow_dependency": {"delay_ms": 30},
    "tail_latency": {"nth": 8, "delay_ms": 40},
    "pool_starvation": {"size": 1},
    "blocking_event_loop": {"block_ms": 20},
    "unbounded_cache": {"kib_per_request": 4096},
    "slow_consumer": {"delay_ms": 1000},
    "cold_cache": {"load_ms": 50},
}


@dataclass
class Observed:
    stack: object
    exports: list

    def spans(self, service=None):
        found = [span for export in list(self.exports) for span in export.batch().spans]
        return [it for it in found if service in (None, it.service)]

    def children(self, parent):
        return sorted(
            (it for it in self.spans() if it.parent_id == parent.span_id), key=lambda it: it.start
        )

    def served(self, service, name, status):
        return [
            it
            for it in self.spans(service)
            if it.name == name and it.attributes.get("http.response.status_code") == status
        ]

    def metric(self, service, name):
        return [it for it in scrape(self.stack, [service])[service].points if it.name == name]


def milliseconds(span):
    return (span.end - span.start) / 1e6


def statements(spans):
    return [it.attributes.get("db.query.text", "") for it in spans]


@pytest.fixture(scope="module")
def observed():
    with ExitStack() as cleanup:
        exports = []
        receiver = Receiver(cleanup, exports.append)

        def variables(service, host):
            endpoint = receiver.endpoint(service, host)
            return {"OTEL_EXPORTER_OTLP_ENDPOINT": endpoint, "OTEL_BSP_SCHEDULE_DELAY": "100"}

        launch = Launch(exports=variables)
        yield Observed(Options(stores="native").target().open(cleanup, print, launch), exports)


@pytest.fixture(scope="module")
def faulty(observed):
    """Has sent each fault's trigger with all fourteen on."""
    stack, api = observed.stack, observed.stack.api()
    bank = Bank(api)
    account = bank.open()
    [observed.memory_before] = observed.metric("risk", "process_resident_memory_bytes")
    ChaosControl(api).set(ChaosConfig.model_validate({"flags": ALL_ON}))
    stack.stores.redis.delete(RATES_KEY)
    for changes in ({"currency": "USD"}, {}, {}, {}, {"merchant_name": OUTAGE_MERCHANT}):
        bank.pay(bank.payload(account, **changes))
    bank.pay(bank.payload(account, category_id=None))
    pages = [api.send(operations.HISTORY, id=stack.manifest.probe_account_id) for _ in range(2)]
    assert all(page.answer().data.items for page in pages)
    # Each service exports in order, so its span of this last call is a fence.
    api.get(operations.HEALTH["gateway"], headers={"traceparent": f"00-{'f' * 32}-{'1' * 16}-01"})
    assert wait_until(
        lambda: {it.service for it in observed.spans() if it.trace_id == "f" * 32} == {*SERVICES},
        PATIENCE,
    )
    return observed


def test_extra_calls_are_extra_spans(faulty):
    def calls(parent):
        return Counter(it.attributes["peer.service"] for it in faulty.children(parent))

    assert calls(faulty.served("gateway", "POST /api/transactions", 201)[-1])["sanctions"] == 8
    assert calls(faulty.served("gateway", "POST /api/transactions", 503)[-1]) == {"sanctions": 5}
    assert calls(faulty.served("gateway", "GET /healthz", 200)[-1]) == Counter(DOWNSTREAM)


def test_waits_are_in_the_span_of_the_service_that_waits(faulty):
    assert milliseconds(faulty.served("risk", "POST /score", 200)[-1]) >= 45
    assert max(map(milliseconds, faulty.served("sanctions", "POST /screen", 200))) >= 35
    [rates] = faulty.served("fx", "GET /rates", 200)
    missed, *loading = faulty.children(rates)
    assert statements([missed, loading[-1]]) == [f"GET {RATES_KEY}", f"SET {RATES_KEY}"]
    assert loading[0].start - missed.end >= 45e6


def test_statements_have_their_text(faulty):
    page = faulty.children(faulty.served("ledger", "GET /accounts/{id}/transactions", 200)[-1])
    assert sum("FROM categories" in it for it in statements(page)) > 20
    assert sum("FROM transactions" in it for it in statements(page)) == 1
    booking = faulty.children(faulty.served("ledger", "POST /transactions", 201)[-1])
    assert "SELECT pg_advisory_xact_lock($1)" in statements(booking)


def test_saturation_is_measured(faulty):
    assert faulty.metric("ledger", "db_client_connection_max")[0].value == 1
    assert any(it.name == "wait for a connection" for it in faulty.spans("ledger"))
    [memory] = faulty.metric("risk", "process_resident_memory_bytes")
    assert memory.value - faulty.memory_before.value > 10 * 2**20
    assert wait_until(
        lambda: any(milliseconds(it) >= 950 for it in faulty.spans("insights")), PATIENCE
    )
    bank = Bank(faulty.stack.api())

    def backlog_after_a_booking():
        bank.open()
        return faulty.metric("insights", "messaging_consumer_backlog")[0].value

    assert wait_until(backlog_after_a_booking, PATIENCE)


def test_an_exception_has_its_stack_on_the_span_and_in_that_traces_log(faulty):
    [span] = faulty.served("ledger", "POST /transactions", 500)
    assert span.failed and "bookkeeper.py" in span.events[0].attributes["exception.stacktrace"]
    records = map(json.loads, faulty.stack.parts["ledger"].log.text().splitlines())
    assert [it["trace_id"] for it in records if "exception.stacktrace" in it] == [span.trace_id]


def test_no_signal_names_a_flag(faulty):
    logs = [faulty.stack.parts[it].log.text() for it in SERVICES]
    metrics = [it.text for it in scrape(faulty.stack, SERVICES).values()]
    everything = "\n".join([*logs, *metrics, *map(repr, faulty.spans())]).lower()
    assert [word for word in (*FLAGS, "chaos") if word in everything] == []


def test_prometheus_answers_the_dashboard_from_the_exported_configuration(observed, tmp_path):
    assert run("export", "compose", tmp_path).returncode == 0
    file = tmp_path / "observability/prometheus.yaml"
    # In place of Compose's network, and at a quicker pace.
    config = yaml.safe_load(file.read_text())
    config["global"] |= {"scrape_interval": "1s"}
    for group in config["scrape_configs"][0]["static_configs"]:
        group["targets"] = [
            httpx.URL(observed.stack.addresses.urls[it.partition(":")[0]]).netloc.decode()
            for it in group["targets"]
        ]
    file.write_text(yaml.safe_dump(config))
    panels = json.loads((tmp_path / "observability/dashboard.json").read_text())["panels"]
    queries = [
        target["expr"].replace("$__rate_interval", "1m")
        for panel in panels
        if panel["datasource"]["uid"] == "prometheus"
        for target in panel["targets"]
    ]

    with ExitStack() as cleanup:
        address = f"127.0.0.1:{reserve_port(cleanup)}"
        options = [f"--config.file={file}", f"--web.listen-address={address}"]
        command = [program("prometheus"), *options, "--enable-feature=exemplar-storage"]
        server = cleanup.enter_context(subprocess.Popen(command, cwd=tmp_path))
        cleanup.callback(server.kill)
        client = cleanup.enter_context(httpx.Client(base_url=f"http://{address}", trust_env=False))

        def ask(query, path="query"):
            assert server.poll() is None
            try:
                answer = client.get(f"/api/v1/{path}", params={"query": query})
            except httpx.TransportError:
                return []
            assert answer.status_code in (200, 503), answer.text
            return answer.is_success and answer.json()["data"]

        def services_in(query):
            found = ask(query)
            return {it["metric"].get("service", "") for it in found["result"]} if found else set()

        # A refusal, and a request slow enough for an exemplar.
        api = observed.stack.api()
        api.call(operations.GET_ACCOUNT, id="unknown").expect("not_found")
        slow = {"flags": {"slow_dependency": {"delay_ms": 30}}}
        ChaosControl(api).set(ChaosConfig.model_validate(slow))
        Bank(api).open()

        assert wait_until(lambda: services_in("up == 1") == {*SERVICES}, PATIENCE, 0.25)
        for query in queries:
            assert wait_until(lambda query=query: services_in(query), PATIENCE, 0.25), query
        linked = ask("http_server_request_duration_seconds_bucket", "query_exemplars")
        assert re.fullmatch("[0-9a-f]{32}", linked[0]["exemplars"][0]["labels"]["trace_id"])
