"""Spans that the receiver takes and turns into records, for each second of its CPU time."""

import gzip
import json
import multiprocessing
import os
import time
from contextlib import ExitStack

import grpc
import httpx

from ledgerline_support.evidence.telemetry.collector import Collector
from ledgerline_support.evidence.telemetry.otlp import from_otlp_json
from ledgerline_support.evidence.telemetry.over_http import JSON, PROTOBUF

BATCH, BATCHES = 512, 100
ATTRIBUTES = {
    "http.request.method": {"stringValue": "POST"},
    "http.route": {"stringValue": "/api/accounts/{id}/transactions"},
    "http.response.status_code": {"intValue": "201"},
    "url.scheme": {"stringValue": "http"},
    "server.address": {"stringValue": "127.0.0.1"},
    "server.port": {"intValue": "8000"},
}


def span():
    return {
        "traceId": os.urandom(16).hex(),
        "spanId": os.urandom(8).hex(),
        "parentSpanId": os.urandom(8).hex(),
        "name": "POST /api/accounts/{id}/transactions",
        "kind": 2,
        "startTimeUnixNano": str(time.time_ns()),
        "endTimeUnixNano": str(time.time_ns()),
        "attributes": [{"key": key, "value": value} for key, value in ATTRIBUTES.items()],
    }


def send(endpoint, way):
    spans = [span() for _ in range(BATCH)]
    text = json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}).encode()
    binary = from_otlp_json("gateway", "traces", text).payload
    if way == "gRPC":
        with grpc.insecure_channel(endpoint.removeprefix("http://")) as channel:
            call = channel.unary_unary(
                "/opentelemetry.proto.collector.trace.v1.TraceService/Export"
            )
            for _ in range(BATCHES):
                call(binary)
        return
    body, headers = {
        "HTTP, protobuf": (binary, {"Content-Type": PROTOBUF}),
        "HTTP, gzip": (
            gzip.compress(binary),
            {"Content-Type": PROTOBUF, "Content-Encoding": "gzip"},
        ),
        "HTTP, JSON": (text, {"Content-Type": JSON}),
    }[way]
    with httpx.Client(trust_env=False, headers=headers) as client:
        for _ in range(BATCHES):
            client.post(f"{endpoint}/v1/traces", content=body).raise_for_status()


def rate(way):
    counts = []
    with ExitStack() as cleanup:
        collector = Collector(cleanup, sink=lambda batch: counts.append(len(batch.spans)))
        arguments = (collector.receiver.endpoint("gateway"), way)
        # By its module's name, which the new process can import however this file was started.
        from benchmarks.receiver import send

        sender = multiprocessing.get_context("spawn").Process(target=send, args=arguments)
        started = time.process_time()
        sender.start()
        sender.join()
        assert sum(counts) == BATCH * BATCHES
        return sum(counts) / (time.process_time() - started)


if __name__ == "__main__":
    print(f"| Exports of {BATCH} spans with 6 attributes | Spans a second |\n|---|---|")
    for way in ("HTTP, protobuf", "HTTP, gzip", "gRPC", "HTTP, JSON"):
        print(f"| {way} | {rate(way):,.0f} |", flush=True)
