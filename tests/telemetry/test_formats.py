"""What other libraries write is read as it is meant."""

import base64
import json
import math
from pathlib import Path

import pytest

from ledgerline_support.evidence.telemetry.conventions import seconds_per_unit, service_name, status
from ledgerline_support.evidence.telemetry.json_lines import parse_line
from ledgerline_support.evidence.telemetry.otlp import from_protobuf
from ledgerline_support.evidence.telemetry.scraping import parse_metrics
from ledgerline_support.goals.telemetry.counts import counts_them
from ledgerline_support.goals.telemetry.tree import Tree

TRACE, SPAN = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"
# fmt: off
LINES = {
    "pino": {"level": 30, "time": 1, "req": {"id": "pay-1"}, "trace_id": TRACE, "msg": "hello"},
    "zap": {"level": "info", "ts": 1.5, "msg": "hello", "request_id": "pay-1", "traceID": TRACE},
    "slog": {"level": "INFO", "msg": "hello", "http": {"id": "pay-1"}, "otel": {"trace_id": TRACE}},
    "logback": {"@timestamp": "", "message": "hello", "level": "INFO", "level_value": 20000,
                "requestId": "pay-1", "traceId": TRACE},
    "ECS": {"log.level": "INFO", "message": "hello", "http.request.id": "pay-1", "trace.id": TRACE},
    "Serilog, compact": {"@t": "", "@mt": "hello", "@tr": TRACE, "@sp": SPAN, "RequestId": "pay-1"},
    "Serilog": {"Level": "Information", "MessageTemplate": "hello", "TraceId": TRACE.upper(),
                "Properties": {"RequestId": "pay-1"}},
    ".NET": {"LogLevel": "Information", "Message": "hello",
             "Scopes": [{"TraceId": TRACE, "ParentId": SPAN}, {"RequestId": "pay-1"}]},
    "structlog": {"event": "hello", "level": "info", "id": "pay-1",
                  "traceparent": f"00-{TRACE}-{SPAN}-01"},
    "python-json-logger": {"levelname": "INFO", "message": "hello", "id": "pay-1",
                           "otelTraceID": TRACE},
    "Google Cloud": {"severity": "INFO", "message": "hello", "id": "pay-1",
                     "logging.googleapis.com/trace": f"projects/bank/traces/{TRACE}"},
}
# fmt: on
# What a risk service on Rust's SDK sent for three scores of 300 ms, in its two configurations.
RUST = json.loads((Path(__file__).parent / "recorded" / "rust.json").read_text())


@pytest.mark.parametrize("library", LINES)
def test_a_json_line_gives_its_level_message_and_ids(library):
    record = parse_line("risk", json.dumps(LINES[library]), 0)
    assert (record.level, record.message, record.trace_id) == ("info", "hello", TRACE)
    assert "pay-1" in record.attributes.values()


@pytest.mark.parametrize("line", ["{oops", "[1]", "{" * 9999, '{"a":' * 999 + "1" + "}" * 999])
def test_what_is_no_json_object_is_a_plain_line(line):
    assert parse_line("risk", line, 0).origin == "plain"


def test_neither_a_request_id_nor_zeros_pass_for_a_trace_id():
    line = json.dumps({"request_id": TRACE, "trace_id": "0" * 32})
    assert parse_line("risk", line, 0).trace_id == ""


def rust(configuration):
    exports = RUST[configuration]["exports"]
    return [from_protobuf("risk", it, base64.b64decode(data)).batch() for it, data in exports]


@pytest.mark.parametrize("configuration", RUST)
def test_rusts_spans_and_records_belong_to_the_callers_trace(configuration):
    batches = rust(configuration)
    tree = Tree([it for batch in batches for it in batch.spans if it.trace_id == TRACE], SPAN)
    assert [status(it.attributes) for it in tree.servers("risk")] == [200] * 3
    assert (tree.orphans(), service_name(tree.spans[0].resource)) == ([], "risk-rs")
    records = [it for batch in batches for it in batch.logs]
    records += [parse_line("risk", line, 0) for line in RUST[configuration]["lines"]]
    ours = [it for it in records if "pay-1" in it.attributes.values()]
    assert [(it.level, it.message, it.trace_id) for it in ours] == [("info", "scored", TRACE)] * 3


@pytest.mark.parametrize("configuration", RUST)
def test_rusts_histogram_puts_the_delay_in_the_right_bucket(configuration):
    points = [it for batch in rust(configuration) for it in batch.points]
    scores = [it for it in points if it.labels.get("http.route") == "/score"]
    assert {it.delta for it in scores} == {configuration == "delta"}
    whole = scores if configuration == "delta" else scores[-1:]
    assert counts_them(whole, [("score", 200, 3)])
    for point in whole:
        filled = [number for number, (_, count) in enumerate(point.buckets) if count]
        low, high = point.buckets[filled[0] - 1][0], point.buckets[filled[-1]][0]
        assert 0.25 <= low < point.value / point.count * seconds_per_unit(point) <= high <= 0.5


def test_a_scraped_histogram_has_each_buckets_own_count():
    text = """# TYPE took_seconds histogram
took_seconds_bucket{uri="/a",le="0.1"} 1
took_seconds_bucket{uri="/a",le="1"} 3
took_seconds_bucket{uri="/a",le="+Inf"} 4
took_seconds_sum{uri="/a"} 7.5
took_seconds_count{uri="/a"} 4
# EOF
"""
    for media_type in ("text/plain", "application/openmetrics-text"):
        [point] = parse_metrics("risk", text, media_type)
        assert (point.unit, point.value, point.count, point.labels) == ("s", 7.5, 4, {"uri": "/a"})
        assert point.buckets == [(0.1, 1), (1, 2), (math.inf, 1)]


@pytest.mark.parametrize(
    ("series", "counts"),
    [
        (['handler="read",code="2xx"} 3', 'handler="read",code="4xx"} 2'], True),
        (['r="/:id",s="200",w="1"} 1', 'r="/:id",s="200",w="2"} 2', 'r="/:id",s="404"} 2'], True),
        (['r="/:id",s="200"} 6', 'r="/:id",s="404"} 4'], False),
        (['r="/:id",s="200"} 3'], False),
        (['method="GET",s="200"} 3', 'method="GET",s="404"} 2'], False),
        (['r="/healthz",s="200"} 3', 'r="/healthz",s="404"} 2'], False),
    ],
)
def test_counts_pass_under_any_names_but_only_by_route_and_status(series, counts):
    points = parse_metrics("risk", "".join(f"served_total{{{it}\n" for it in series))
    assert counts_them(points, [("read", 200, 3), ("read", 404, 2)]) == counts
