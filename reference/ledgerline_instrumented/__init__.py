"""The reference with traces, metrics and structured logs: one worked answer to goal G12.

The services' logic is all in `ledgerline_reference`. Each module here extends one part of it,
and shows what you would add at that place in code of your own.

    traces.py       the tracer, its exporter and the service's name
    logs.py         JSON lines that carry the request id and the trace id
    requests_in.py  a span, a duration and a log record for each request, and /metrics
    requests_out.py a span for each call to another service, and the `traceparent` header
    postgres.py     a span for each statement, and the wait for the pool
    redis_calls.py  a span for each command
    outbox.py       the trace context, stored with each event and put on the stream
    consumer.py     the same context taken off the stream, and the backlog
    process.py      memory, CPU time and the event loop's delay
"""
