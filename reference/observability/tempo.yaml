# One process that keeps a day of traces in its container.
usage_report:
  reporting_enabled: false

server:
  http_listen_port: 3200
  log_level: warn

distributor:
  receivers:
    otlp:
      protocols:
        grpc: {endpoint: "0.0.0.0:4317"}
        http: {endpoint: "0.0.0.0:4318"}

# A search finds a trace once it has been idle this long. The defaults make that 10 s or more.
ingester:
  trace_idle_period: 1s
  flush_check_period: 1s

compactor:
  compaction: {block_retention: 24h}

storage:
  trace:
    backend: local
    local: {path: /var/tempo/blocks}
    wal: {path: /var/tempo/wal}
