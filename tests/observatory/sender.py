"""An observatory with no stack, and telemetry sent to it over OTLP as a service would."""

import json
import time

from ledgerline_support.observatory.observatory import Observatory
from ledgerline_support.observatory.remote import Remote
from ledgerline_support.observatory.web.server import serve
from ledgerline_support.observatory.web.site import Site
from tests.hunt.running import exchange

MARKUP = '"></pre></title></svg><script>alert(1)</script><img src="x.png">\x1b[2J{{7*7}}'
SERVER, CLIENT, CONSUMER = 2, 3, 5


def trace_id(number):
    return f"{number:06x}".ljust(32, "e")


def nanoseconds(ago):
    return str(time.time_ns() - int(ago * 1e9))


def pairs(attributes):
    return [{"key": key, "value": {"stringValue": str(it)}} for key, it in attributes.items()]


def span(trace, number, parent=None, name="work", kind=SERVER, ago=1, ms=5, attributes=(), **more):
    start = int(nanoseconds(ago))
    return {
        "traceId": trace_id(trace),
        "spanId": f"{number:016x}",
        "parentSpanId": f"{parent:016x}" if parent else "",
        "name": name,
        "kind": kind,
        "startTimeUnixNano": str(start),
        "endTimeUnixNano": str(start + int(ms * 1e6)),
        "attributes": pairs(dict(attributes)),
        **more,
    }


def logged(message, **more):
    record = {"timeUnixNano": nanoseconds(1), "body": {"stringValue": message}, **more}
    return {"resourceLogs": [{"scopeLogs": [{"logRecords": [record]}]}]}


def send(observatory, service, signal, export):
    url = f"{observatory.collector.receiver.endpoint(service)}/v1/{signal}"
    answer = exchange(url, json.dumps(export).encode(), {"Content-Type": "application/json"})
    assert answer[0] == 200, answer
    observatory.store.flush()


class Sender:
    def __init__(self, cleanup):
        self.observatory = Observatory(cleanup)
        self.url = serve(Site(self.observatory).routes, cleanup)
        self.ask = Remote(self.url).ask

    def rows(self, sql):
        return self.ask("query", sql=sql)["rows"]

    def spans(self, service, *spans):
        send(
            self.observatory,
            service,
            "traces",
            {"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]},
        )

    def log(self, service, message, **more):
        send(self.observatory, service, "logs", logged(message, **more))

    def metric(self, service, name, **data):
        group = {"scopeMetrics": [{"metrics": [{"name": name, **data}]}]}
        send(self.observatory, service, "metrics", {"resourceMetrics": [group]})

    def markup_everywhere(self):
        marked = {MARKUP: MARKUP}
        events = [{"name": MARKUP, "attributes": pairs(marked)}]
        sql = {"db.system.name": "postgresql", "db.query.text": MARKUP}
        self.spans(
            "ledger",
            span(9, 9, ago=30),
            span(1, 1, name=MARKUP, attributes=marked, events=events, status={"code": 2}),
            span(1, 2, 1, kind=CLIENT, attributes=sql),
        )
        self.log(
            "ledger", MARKUP, traceId=trace_id(1), attributes=pairs(marked), severityText="ERROR"
        )
        point = {"timeUnixNano": nanoseconds(2), "asDouble": 1, "attributes": pairs(marked)}
        self.metric("ledger", MARKUP, unit=MARKUP, gauge={"dataPoints": [point]})
