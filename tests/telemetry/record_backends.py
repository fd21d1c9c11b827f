"""Records what a real Loki and a real Tempo answer. Both must be fresh, and so empty.

python -m tests.telemetry.record_backends LOKI_URL TEMPO_URL TEMPO_OTLP_URL
"""

import base64
import json
import sys
import time
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import httpx
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from ledgerline_support.client.http import Http
from ledgerline_support.common.errors import Inconclusive
from ledgerline_support.evidence.calls.fenced import Question
from ledgerline_support.evidence.calls.logql import Loki
from ledgerline_support.evidence.calls.traceql import Tempo
from ledgerline_support.evidence.telemetry.caller import Caller
from ledgerline_support.evidence.telemetry.forwarding import as_export
from ledgerline_support.evidence.telemetry.over_http import PROTOBUF

RECORDED = Path(__file__).parent / "recorded" / "backends.json"
NAME = {"key": "service.name", "value": {"string_value": 'the "sanctions" API'}}


def key_of(url):
    """A request, less the time at which it was made."""
    parts = urlsplit(url)
    kept = [f"{k}={v}" for k, v in parse_qsl(parts.query) if k not in ("start", "end", "time")]
    return " ".join([parts.path, *kept])


def printed(callers):
    now = time.time_ns()
    lines = [(now + n, f"INFO [{it.request_id}] Lookup") for n, it in enumerate(callers)]
    return as_export("sanctions", lines).payload


def exported(callers, resource=NAME):
    request, now = ExportLogsServiceRequest(), time.time_ns()
    scope = request.resource_logs.add(resource={"attributes": [resource]}).scope_logs.add()
    scope.scope.name = "app"
    for n, caller in enumerate(callers):
        field = {"key": "app.request.id", "value": {"string_value": caller.request_id}}
        body = {"string_value": "lookup"}
        scope.log_records.add(time_unix_nano=now + n, body=body, attributes=[field])
    return request.SerializeToString()


def both_ways(callers):
    return printed(callers) + exported(callers, NAME | {"value": {"string_value": "sanctions"}})


def traced(callers, depth=1):
    request, now = ExportTraceServiceRequest(), time.time_ns()
    spans = request.resource_spans.add(resource={"attributes": [NAME]}).scope_spans.add().spans
    for caller in callers:
        parent = bytes.fromhex(caller.span_id)
        for _ in range(depth):
            span = spans.add(name="POST /screen", kind=2, parent_span_id=parent)
            span.trace_id = bytes.fromhex(caller.trace_id)
            span.span_id = parent = bytes.fromhex(Caller().span_id)
            span.start_time_unix_nano, span.end_time_unix_nano = now, now + 1000
    return request.SerializeToString()


class Listening(Http):
    """Keeps the last answer to each request."""

    def submit(self, exchange, *limits):
        future = super().submit(exchange, *limits)
        future.result()
        body = exchange.body
        if "protobuf" in exchange.media_type:
            kept = {"base64": base64.b64encode(body).decode()}
        elif exchange.media_type == "application/json" and body.startswith(b"{"):
            kept = {"json": json.loads(body)}
            # Pages of figures about the query's own cost.
            kept["json"].get("data", {}).pop("stats", None)
        else:
            kept = {"text": body.decode()}
        self.answers[key_of(exchange.url)] = {"status": exchange.status, **kept}
        return future


def record(backend, url, feed_url, payload=None, calls=8, patience=0):
    counted = Caller()
    question = Question("sanctions", "lookup", counted, Caller(counted.trace_id))
    if payload:
        content, headers = payload([counted] * calls + [question.fence]), {"Content-Type": PROTOBUF}
        httpx.post(feed_url, content=content, headers=headers, trust_env=False).raise_for_status()
    with Listening() as http, suppress(Inconclusive):
        http.answers = {}
        asked = backend(http, url, str)
        asked.patience = patience
        asked.count(question)
    return {"question": asdict(question), "answers": http.answers}


def main(loki_url, tempo_url, otlp_url):
    loki = (Loki, loki_url, f"{loki_url}/otlp/v1/logs")
    tempo = (Tempo, tempo_url, f"{otlp_url}/v1/traces")
    cases = {
        "Loki: empty": record(*loki),
        "Loki: printed lines": record(*loki, printed, patience=30),
        "Loki: not fed by this stack": record(*loki),
        "Loki: OTLP records": record(*loki, exported, patience=30),
        "Loki: both ways at once": record(*loki, both_ways, patience=30),
        "Loki: no calls": record(*loki, printed, calls=0, patience=30),
        "Loki: Tempo's address": record(Loki, tempo_url, None),
        "Tempo: empty": record(*tempo),
        "Tempo: still ingesting": record(*tempo, traced),
        "Tempo: spans": record(*tempo, traced, patience=60),
        "Tempo: nested server spans": record(*tempo, lambda it: traced(it, 2), patience=60),
        "Tempo: no calls": record(*tempo, traced, calls=0, patience=60),
        "Tempo: not fed by this stack": record(*tempo),
        "Tempo: Loki's address": record(Tempo, loki_url, None),
    }
    lines = [f"{json.dumps(name)}: {json.dumps(case)}" for name, case in cases.items()]
    RECORDED.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
