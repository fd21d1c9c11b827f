# One process that keeps a day of logs in its container. It takes OTLP at /otlp/v1/logs.
analytics:
  reporting_enabled: false

auth_enabled: false

server:
  http_listen_port: 3100
  log_level: warn

common:
  path_prefix: /loki
  instance_addr: 127.0.0.1
  replication_factor: 1
  ring: {kvstore: {store: inmemory}}
  storage:
    filesystem: {chunks_directory: /loki/chunks, rules_directory: /loki/rules}

# Version 13 keeps an OTLP record's attributes, such as its request id, as structured metadata.
schema_config:
  configs:
    - {from: 2024-01-01, schema: v13, store: tsdb, object_store: filesystem, index: {period: 24h}}

compactor:
  retention_enabled: true
  delete_request_store: filesystem

limits_config:
  retention_period: 24h
