"""The receiver answers as OTLP's specification says, on real sockets."""

import gzip
import json
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from urllib.parse import urlsplit

import grpc
import httpx
import pytest
from google.rpc.status_pb2 import Status
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from ledgerline_support.common.errors import CannotRun
from ledgerline_support.common.waiting import wait_until
from ledgerline_support.evidence.telemetry.collector import Collector
from ledgerline_support.evidence.telemetry.over_http import JSON, MAX_EXPORT_BYTES, PROTOBUF
from ledgerline_support.stack.ports import LOOPBACK
from tests.commands import ROOT

TRACE, SPAN = "0af7651916cd43dd8448eb211c80319c", "b7ad6b7169203331"
EXPORT = "/opentelemetry.proto.collector.trace.v1.TraceService/Export"


def one_span(name="work", trace_id=TRACE):
    request = ExportTraceServiceRequest()
    spans = request.resource_spans.add().scope_spans.add().spans
    spans.add(trace_id=bytes.fromhex(trace_id), span_id=bytes.fromhex(SPAN), name=name, kind=2)
    return request.SerializeToString()


def in_json(**more):
    span = {"traceId": TRACE.upper(), "spanId": SPAN, "name": "work", "kind": 2, "new": 1, **more}
    return json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]}).encode()


@pytest.fixture
def cleanup():
    with ExitStack() as cleanup:
        yield cleanup


@pytest.fixture
def collector(cleanup):
    return Collector(cleanup)


def post(collector, body, media_type=PROTOBUF, path="/v1/traces", service="risk", **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    url = collector.receiver.endpoint(service) + path
    headers["Content-Type"] = media_type
    return httpx.post(url, content=body, headers=headers, trust_env=False, verify=False, timeout=60)


def by_grpc(collector, body, service="risk", **options):
    address = urlsplit(collector.receiver.endpoint(service)).netloc
    with grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)]) as channel:
        return channel.unary_unary(EXPORT)(body, timeout=60, **options)


def arrived(collector):
    spans = [span for export in collector.since(0)[0] for span in export.batch().spans]
    return [(it.service, it.trace_id, it.span_id, it.kind, it.name) for it in spans]


def test_every_encoding_on_one_port_gives_the_same_span_and_its_true_sender(collector):
    assert post(collector, one_span()).content == b""
    assert post(collector, in_json(), f"{JSON}; charset=utf-8").json() == {}
    post(collector, gzip.compress(one_span()), Content_Encoding="gzip")
    post(collector, gzip.compress(in_json()), JSON, "//v1/traces", Content_Encoding="gzip")
    by_grpc(collector, one_span())
    by_grpc(collector, one_span(), "fx", compression=grpc.Compression.Gzip)
    senders = ["risk"] * 5 + ["fx"]
    assert arrived(collector) == [(it, TRACE, SPAN, "server", "work") for it in senders]


REFUSED = {
    "garbage": (400, {"body": b"\xff\xff\xff"}),
    "a short id": (400, {"body": one_span(trace_id="ab")}),
    "broken JSON": (400, {"body": b"{", "media_type": JSON}),
    "a JSON list": (400, {"body": b"[]", "media_type": JSON}),
    "deep JSON": (400, {"body": b"[" * 100_000, "media_type": JSON}),
    "a base64 id": (400, {"body": in_json(spanId="t61rcWkgMzE="), "media_type": JSON}),
    "false gzip": (400, {"body": one_span(), "Content_Encoding": "gzip"}),
    "cut gzip": (400, {"body": gzip.compress(one_span())[:-9], "Content_Encoding": "gzip"}),
    "a web page": (403, {"body": one_span(), "Origin": "http://localhost:1"}),
    "no path": (404, {"body": one_span(), "path": "/"}),
    "too large": (413, {"body": bytes(MAX_EXPORT_BYTES + 1)}),
    "too large once inflated": (
        413,
        {"body": gzip.compress(bytes(MAX_EXPORT_BYTES + 1), 1), "Content_Encoding": "gzip"},
    ),
    "text": (415, {"body": in_json(), "media_type": "text/plain"}),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_bad_export_gets_its_status_and_a_reason(collector, case):
    status, request = REFUSED[case]
    answer = post(collector, **request)
    is_json = request.get("media_type") == JSON
    reason = answer.json()["message"] if is_json else Status.FromString(answer.content).message
    assert (answer.status_code, arrived(collector)) == (status, [])
    assert reason and reason in collector.receiver.refusals["risk"]


def test_an_export_that_never_ends_gets_408(collector):
    collector.receiver.http.seconds = 0.05
    port = urlsplit(collector.receiver.endpoint("risk")).port
    with socket.create_connection((LOOPBACK, port)) as connection:
        head = f"POST /v1/logs HTTP/1.1\r\nHost: x\r\nContent-Type: {PROTOBUF}\r\n"
        connection.sendall(f"{head}Transfer-Encoding: chunked\r\n\r\n1\r\na\r\n".encode())
        assert connection.recv(100).startswith(b"HTTP/1.1 408")


def test_a_bad_grpc_export_gets_its_code(collector):
    for body, code in [(b"\xff", "INVALID_ARGUMENT"), (bytes(9 * 2**20), "RESOURCE_EXHAUSTED")]:
        with pytest.raises(grpc.RpcError) as refusal:
            by_grpc(collector, body)
        assert refusal.value.code().name == code


def test_only_the_latest_32_mib_are_kept(collector):
    for letter in "abcdef":
        post(collector, one_span(letter * 7 * 2**20))
    assert [name[0] for *_, name in arrived(collector)] == list("cdef")


def test_a_frozen_receiver_answers_late_and_a_gone_one_comes_back(collector):
    with ThreadPoolExecutor() as threads, collector.receiver.frozen():
        calls = [threads.submit(send, collector, one_span()) for send in (post, by_grpc)]
        assert not wait_until(lambda: any(call.done() for call in calls), 0.3)
    with collector.receiver.gone(), pytest.raises(httpx.ConnectError):
        post(collector, one_span())
    post(collector, one_span())
    assert len(arrived(collector)) == 3


def test_forwarding_outlasts_a_back_end_that_is_away(cleanup):
    far = Collector(cleanup)
    near = Collector(cleanup, forward=[f"Traces={far.receiver.endpoint('ledger')}/"])
    near.forwarders[0].start(cleanup, str)
    with far.receiver.gone():
        post(near, in_json(), JSON)
        assert wait_until(lambda: "cannot be reached" in near.forwarders[0].problem, 60)
    assert wait_until(lambda: arrived(far), 60) == [("ledger", TRACE, SPAN, "server", "work")]


@pytest.mark.parametrize(
    ("entry", "message"),
    [("trace=http://localhost:1", "Did you mean 'traces'"), ("localhost:4318", "is not a URL")],
)
def test_a_bad_forward_address_is_named(cleanup, entry, message):
    with pytest.raises(CannotRun, match=message):
        Collector(cleanup, forward=[entry])


def test_a_run_without_telemetry_loads_none_of_its_libraries():
    code = "import sys, steps.telemetry, ledgerline_support.run.testbed; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split()
    assert "ledgerline_support.evidence.telemetry.recording" in loaded
    assert not {"grpc", "google.protobuf", "prometheus_client", "aiohttp"} & set(loaded)
