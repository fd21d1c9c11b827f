"""Instrumentation that differs from the reference's as other SDKs' does."""

from tests.mutants.catalogue.telemetry import CONSUMER, IN, LOGS, METRICS, POSTGRES, TRACES, sampler
from tests.mutants.mutant import Edit, Variation, before

# Histograms in milliseconds from the OpenTelemetry SDK, which also reads two of the gauges.
BY_OTLP = """
from contextlib import contextmanager
from opentelemetry import metrics as api, trace
from opentelemetry.exporter.otlp.proto.http.metric_exporter import OTLPMetricExporter
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import PeriodicExportingMetricReader

os.environ.update({environment})
reader = PeriodicExportingMetricReader(OTLPMetricExporter())
resource = trace.get_tracer_provider().resource
meter = MeterProvider([reader], resource, shutdown_on_exit=False).get_meter("ledgerline")
for new, old in [("used", "process_resident_memory_bytes"), ("todo", "messaging_consumer_backlog")]:
    meter.create_observable_gauge(new, [lambda _, old=old: [
        api.Observation(it.value) for family in registry.collect() for it in family.samples
        if it.name == old]])

class Histogram:
    def __init__(self, name, _, labels, **__):
        self.names = [{{"http_response_status_code": "code"}}.get(it, it) for it in labels]
        self.instrument = meter.create_histogram(name.removesuffix("_seconds"), "ms")

    def labels(self, *values):
        labels = dict(zip(self.names, values))
        def observe(seconds, exemplar=None):
            self.instrument.record(seconds * 1000, labels)
        @contextmanager
        def timed():
            started = time.perf_counter()
            yield
            observe(time.perf_counter() - started)
        return type("Bound", (), {{"observe": staticmethod(observe), "time": staticmethod(timed)}})
"""


def metrics_by_otlp(name, **environment):
    variables = {f"OTEL_EXPORTER_OTLP_METRICS_{key}": it for key, it in environment.items()}
    return Variation(
        name,
        "G12/requests-are-* G12/every-service-times-* G12/a-known-delay-* G12/a-queue-* "
        "G12/a-consumers-* G12/growing-* G12/each-service-* G12/*-add-no-series",
        before(METRICS, "BUCKETS = ", BY_OTLP.format(environment=variables)),
        Edit(IN, ', Route("/metrics", metrics)', ""),
        Edit(IN, "import BUCKETS,", "import BUCKETS, Histogram,"),
        Edit(POSTGRES, "import BUCKETS,", "import BUCKETS, Histogram,"),
        Edit(
            CONSUMER,
            "before_scrape.append(self._measure_backlog)",
            "async def poll():\n"
            "            await self._measure_backlog()\n"
            "            await asyncio.sleep(1)\n"
            "        args[0].keep_running(poll)",
        ),
        options=["--signals", "metrics"],
        instrumented=True,
    )


# fmt: off
VARIATIONS = [
    metrics_by_otlp("cumulative-metrics-by-otlp"),
    metrics_by_otlp("exponential-deltas-by-otlp", TEMPORALITY_PREFERENCE="delta",
                    DEFAULT_HISTOGRAM_AGGREGATION="base2_exponential_bucket_histogram"),
    # Old conventions, links for the consumers, 1 root in 10, no spans for health, the exception in
    # a log record alone, and records by OTLP beside a plain console.
    Variation(
        "traces-and-logs-done-otherwise",
        "G12/a-payment-is-* G12/both-* G12/the-gateway-* G12/what-the-* G12/an-exceptions-* G12/records-* G12/each-service-*",
        sampler("sampling.ParentBasedTraceIdRatio(0.1)"),
        Edit(TRACES, '"service.name": service', '"service.name": f"bank.{service}-api"'),
        Edit(POSTGRES, '{"db.system.name": "postgresql", "db.query.text"', '{"db.system": "postgresql", "db.statement"'),
        Edit(IN, '("/metrics", "/api/chaos")', '("/metrics", "/api/chaos", "/healthz")'),
        Edit(IN, "span.record_exception(error)", "pass"),
        Edit(CONSUMER, "propagator.extract(carrier), SpanKind.CONSUMER, attributes",
             "ALWAYS, SpanKind.CONSUMER, attributes, [trace.Link(trace.get_current_span(propagator.extract(carrier)).get_span_context())]"),
        before(CONSUMER, "attributes = {", "from opentelemetry import trace\n"
               "ALWAYS = propagator.extract({'traceparent': f'00-{os.urandom(16).hex()}-{os.urandom(8).hex()}-01'})"),
        Edit(LOGS, 'if os.environ.get("OTEL_EXPORTER_OTLP_LOGS_ENDPOINT"):', "if True:"),
        Edit(LOGS, "return to_json(line).decode()", "return ' '.join(map(str, line.values()))"),
        options=["--signals", "traces,logs"], instrumented=True,
    ),
]
