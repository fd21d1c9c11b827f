# Runs the instrumented reference, and sends its telemetry to the profile `observability`:
#
#   docker compose -f compose.yaml -f observability/instrumented.yaml --profile observability up
#
# Grafana is then at http://localhost:3000. For a service that you have instrumented yourself,
# delete its `command` below.

x-exports: &exports
  OTEL_EXPORTER_OTLP_PROTOCOL: http/protobuf
  OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: http://tempo:4318/v1/traces
  OTEL_EXPORTER_OTLP_LOGS_ENDPOINT: http://loki:3100/otlp/v1/logs
  # For a service that pushes its metrics. Those at /metrics are scraped.
  OTEL_EXPORTER_OTLP_METRICS_ENDPOINT: http://prometheus:9090/api/v1/otlp/v1/metrics
  OTEL_BSP_SCHEDULE_DELAY: "1000"

services:
  gateway:
    command: python -m ledgerline_instrumented gateway
    environment: *exports
  ledger:
    command: python -m ledgerline_instrumented ledger
    environment: *exports
  risk:
    command: python -m ledgerline_instrumented risk
    environment: *exports
  sanctions:
    command: python -m ledgerline_instrumented sanctions
    environment: *exports
  fx:
    command: python -m ledgerline_instrumented fx
    environment: *exports
  insights:
    command: python -m ledgerline_instrumented insights
    environment: *exports
  notifier:
    command: python -m ledgerline_instrumented notifier
    environment: *exports
