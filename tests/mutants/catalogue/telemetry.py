"""The mistakes of someone who instruments a stack for the first time."""

from tests.mutants.catalogue import blind, pathologies
from tests.mutants.catalogue.pathologies import SCENARIOS
from tests.mutants.mutant import Edit, Mutant, before

TRACES, LOGS = "instrumented/traces.py", "instrumented/logs.py"
IN, OUT = "instrumented/requests_in.py", "instrumented/requests_out.py"
POSTGRES, OUTBOX = "instrumented/postgres.py", "instrumented/outbox.py"
CONSUMER, METRICS = "instrumented/consumer.py", "instrumented/metrics.py"
ONE_TRACE = "G12/a-payment-is-one-trace-*"
DELAY = "G12/a-known-delay-*"
PROVIDER = "provider = TracerProvider(resource=resource, "
BOUNDS = "(0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 0.75, 1, 1.5, 2.5, 5, 10)"


def mistake(name, catchers, *edits, breaks, throws=False):
    rules = " ".join(f"telemetry.{rule}" for rule in breaks.split())
    options = ["--signals", "all"]
    return Mutant(
        name, catchers, *edits, breaks=rules, throws=throws, options=options, instrumented=True
    )


def sampler(code):
    return Edit(
        TRACES,
        PROVIDER,
        f"from opentelemetry.sdk.trace import sampling\n    {PROVIDER}sampler={code}, ",
    )


COUNTED_FLAGS = ("chatty_sanctions", "retry_storm", "healthcheck_cascade")
COUNTING = {*map(SCENARIOS.get, COUNTED_FLAGS), "G6/the-storm-ends-*", "G6/a-dead-service-*"}


def calls_miscounted(source, *options):
    """The mutants of 6.8, 6.9 and 6.14, judged from another source than the services' lines."""
    return [
        Mutant(
            f"{it.name}-by-{source}",
            " ".join(it.catchers),
            *it.edits,
            breaks=" ".join(it.breaks),
            options=["--calls-from", source, *options],
            instrumented=True,
        )
        for it in (*pathologies.MUTANTS, *blind.MUTANTS)
        # A missing log line changes no count of spans.
        if {*it.catchers} <= COUNTING and (source == "logql" or "log.healthz" not in it.breaks)
    ]


# fmt: off
MUTANTS = [
    *(Mutant(f"the-plain-reference-has-no-{signal}", catcher, options=["--signals", signal], breaks=f"telemetry.{rule}")
      for signal, catcher, rule in [("traces", ONE_TRACE, "server-spans"), ("logs", "G12/records-are-*", "records"),
                                    ("metrics", "G12/*-add-no-series", "series")]),

    mistake("no-service-name", "G12/each-service-has-a-name-*",
            Edit(TRACES, '"service.name": service, ', ""), breaks="name"),
    mistake("one-name-for-all", "G12/each-service-has-a-name-*",
            Edit(TRACES, '"service.name": service', '"service.name": "ledgerline"'), breaks="name"),
    mistake("notifier-exports-no-spans", "G12/each-service-has-a-name-*",
            Edit(TRACES, "if any(os.environ", 'if service != "notifier" and any(os.environ'), breaks="arrival"),

    mistake("no-propagation", ONE_TRACE,
            Edit(OUT, "propagator.inject(headers)", "pass"), breaks="server-spans"),
    mistake("traceparent-passed-on-as-it-came", ONE_TRACE,
            Edit(IN, "trace.set_span_in_context(span))", 'context.set_value("caller", caller, trace.set_span_in_context(span)))'),
            Edit(OUT, "propagator.inject(headers)", 'propagator.inject(headers, context.get_value("caller"))'),
            breaks="nesting"),
    mistake("redis-not-traced", ONE_TRACE,
            Edit("instrumented/redis_calls.py", "if in_a_trace()", "if False"), breaks="store-spans"),
    mistake("a-span-is-never-ended", ONE_TRACE,
            Edit(CONSUMER, "propagator.extract(carrier), ", 'set_span_in_context(tracer.start_span("poll", propagator.extract(carrier))), '),
            Edit(CONSUMER, "import SpanKind", "import SpanKind, set_span_in_context"), breaks="no-orphans"),
    mistake("each-service-samples-for-itself", "G12/what-the-caller-*",
            sampler("sampling.TraceIdRatioBased(0.99)"), breaks="sampled unsampled"),
    mistake("header-sent-only-when-sampled", "G12/what-the-caller-does-not-*",
            Edit(OUT, "propagator.inject(headers)", "trace.get_current_span().is_recording() and propagator.inject(headers)"),
            breaks="unsampled"),
    mistake("no-trace-ever-starts", "G12/the-gateway-starts-*",
            sampler("sampling.DEFAULT_OFF"), breaks="new-trace"),

    mistake("context-lost-in-the-outbox", "G12/both-consumers-join-*",
            Edit(OUTBOX, "propagator.inject(carrier)", "pass"), breaks="stream"),
    mistake("context-kept-in-memory", "G12/the-trace-outlives-*",
            Edit(OUTBOX, "    return carrier", '    KEPT[key := os.urandom(8).hex()] = carrier\n    return {"key": key}\n\nKEPT = {}'),
            Edit(OUTBOX, 'event.pop("trace_context", {})', 'KEPT.pop(event.pop("trace_context")["key"], {})'),
            breaks="stream-crash"),
    mistake("every-poll-is-a-trace", "G12/an-idle-stack-*",
            Edit(TRACES, "return trace.get_current_span().is_recording()", "return True"), breaks="quiet"),

    mistake("only-exceptions-mark-a-span", "G12/a-5xx-marks-*",
            Edit(IN, "if status >= 500:", "if status == 500:"), breaks="5xx"),
    mistake("refusals-marked-as-errors", "G12/a-refusal-is-no-error-*",
            Edit(IN, "if status >= 500:", "if status >= 400:"), breaks="4xx"),
    mistake("exception-swallowed", "G12/an-exceptions-stack-*",
            Edit(IN, "span.record_exception(error)", 'span.set_attribute("exception.message", str(error))'),
            Edit(LOGS, "if span.is_valid:", "if span.is_valid and not record.exc_info:"),
            breaks="exception", throws=True),

    mistake("requests-counted-without-status", "G12/requests-are-counted-*",
            Edit(IN, "labels(method, route, status)", "labels(method, route, 200)"), breaks="count"),
    mistake("requests-counted-without-route", "G12/requests-are-counted-*",
            Edit(IN, "labels(method, route, status)", 'labels(method, "all", status)'), breaks="count"),
    mistake("durations-with-no-unit", "G12/every-service-times-*",
            Edit(IN, "request_duration_seconds", "request_duration"), breaks="histogram"),
    mistake("milliseconds-called-seconds", DELAY,
            Edit(IN, ".observe(seconds, ", ".observe(seconds * 1000, "), breaks="unit"),
    mistake("buckets-end-below-the-delay", DELAY,
            Edit(METRICS, BOUNDS, "(0.001, 0.01, 0.05, 0.1)"), breaks="buckets"),
    mistake("seconds-in-buckets-for-milliseconds", DELAY,
            Edit(METRICS, BOUNDS, "(0, 5, 10, 25, 50, 75, 100, 250, 500)"), breaks="buckets"),

    mistake("paths-in-labels-and-span-names", "G12/new-accounts-and-paths-*",
            Edit(IN, 'scope["route"].path if "route" in scope else ""', 'scope["path"]'),
            breaks="series span-names"),
    mistake("unknown-paths-in-labels-and-span-names", "G12/new-accounts-and-paths-*",
            Edit(IN, 'if "route" in scope else ""', 'if "route" in scope else scope["path"]'),
            breaks="series span-names"),

    # It has gauges of the connections in use and of the requests in flight, and times each statement.
    mistake("pool-wait-not-measured", "G12/a-queue-for-the-pool-*",
            Edit(POSTGRES, ", self._waiting.track_inprogress(), self._wait.time()", ""),
            Edit(POSTGRES, "            return await super().fetch(", "          with _WAIT.labels('sql').time():\n            return await super().fetch("),
            Edit(IN, "from prometheus_client import Histogram", "from prometheus_client import Gauge, Histogram"),
            before(IN, "_UNOBSERVED = ", "ACTIVE = Gauge('active_requests', '', registry=registry)"),
            before(IN, "started = time.perf_counter()", "ACTIVE.inc()"),
            before(IN, "context.detach(token)", "ACTIVE.dec()"), breaks="pool"),
    mistake("stream-length-called-backlog", "G12/a-consumers-backlog-*",
            Edit(CONSUMER, 'group["lag"] + group["pending"]', "await self._redis.xlen(events.STREAM)"), breaks="backlog"),
    mistake("memory-read-once", "G12/growing-memory-*",
            Edit("instrumented/process.py", "resident = psutil.Process().memory_info().rss",
                 'resident = vars(self).setdefault("rss", psutil.Process().memory_info().rss)'), breaks="memory"),

    mistake("request-id-only-in-the-message", "G12/records-are-structured-*",
            Edit(LOGS, 'fields["request_id"] = current', 'fields["message"] = f"[{current}] {record.getMessage()}"'),
            breaks="records"),
    mistake("no-trace-id-in-logs", "G12/records-carry-the-trace-id",
            Edit(LOGS, "if span.is_valid:", "if False:"), breaks="records-trace"),

    mistake("sql-parameters-captured", "G12/names-and-passwords-*",
            Edit(POSTGRES, "_statement(query):\n            return await super().execute(",
                 '_statement(f"{query} -- {values}"):\n            return await super().execute('), breaks="names-private"),
    mistake("dsn-logged-at-the-start", "G12/names-and-passwords-*",
            before("common/server.py", 'log.info("%s serves', 'log.info("using %s", settings.POSTGRES_DSN)'),
            breaks="passwords"),

    mistake("export-on-the-requests-path", "G12/payments-do-not-wait-*",
            Edit(TRACES, "import BatchSpanProcessor", "import BatchSpanProcessor, SimpleSpanProcessor"),
            Edit(TRACES, "BatchSpanProcessor(OTLPSpanExporter())",
                 '(SimpleSpanProcessor if service == "gateway" else BatchSpanProcessor)(OTLPSpanExporter(timeout=1))'),
            breaks="off-path"),
    mistake("exporter-gives-up-for-good", "G12/payments-do-not-miss-*",
            Edit(TRACES, "(OTLPSpanExporter())", "(Quitter(timeout=0.5))"),
            before(TRACES, "def start_tracing(",
                   "class Quitter(OTLPSpanExporter):\n"
                   "    def export(self, spans):\n"
                   "        if (result := super().export(spans)).name != 'SUCCESS':\n"
                   "            self.export = lambda spans: result\n"
                   "        return result\n"), breaks="resumes"),

    *calls_miscounted("spans"),
]
