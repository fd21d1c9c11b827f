# The reference stack. To judge a service of your own, replace its `build` and `command`.

x-environment: &environment
  GATEWAY_URL: http://gateway:8000
  LEDGER_URL: http://ledger:8001
  RISK_URL: http://risk:8002
  SANCTIONS_URL: http://sanctions:8003
  FX_URL: http://fx:8004
  INSIGHTS_URL: http://insights:8005
  NOTIFIER_URL: http://notifier:8006
  POSTGRES_DSN: postgresql://ledgerline:${POSTGRES_PASSWORD:-ledgerline}@postgres:5432/ledgerline
  REDIS_URL: redis://:${REDIS_PASSWORD:-ledgerline}@redis:6379/0
  SEED: ${SEED:-1}
  HOST: 0.0.0.0

x-reference: &reference
  context: ..
  dockerfile: reference/Dockerfile
  args:
    PYTHON_IMAGE: ${LEDGERLINE_PYTHON_IMAGE:-python:3.13-slim}

x-service: &service
  # A first process gets no signal that it has no handler for, as while it is still starting.
  init: true
  # The name of a stopped service then fails at once, and is not asked of the host's resolver.
  dns_opt: ["ndots:1"]
  dns_search: .
  depends_on:
    seed: {condition: service_completed_successfully}
    redis: {condition: service_healthy}

services:
  gateway:
    <<: *service
    build: *reference
    command: python -m ledgerline_reference gateway
    environment: {<<: *environment, PORT: "8000"}
    ports: ["127.0.0.1:8000:8000"]

  ledger:
    <<: *service
    build: *reference
    command: python -m ledgerline_reference ledger
    environment: {<<: *environment, PORT: "8001"}
    ports: ["127.0.0.1:8001:8001"]

  risk:
    <<: *service
    build: *reference
    command: python -m ledgerline_reference risk
    environment: {<<: *environment, PORT: "8002"}
    ports: ["127.0.0.1:8002:8002"]

  sanctions:
    <<: *service
    build: *reference
    command: python -m ledgerline_reference sanctions
    environment: {<<: *environment, PORT: "8003"}
    ports: ["127.0.0.1:8003:8003"]

  fx:
    <<: *service
    build: *reference
    command: python -m ledgerline_reference fx
    environment: {<<: *environment, PORT: "8004"}
    ports: ["127.0.0.1:8004:8004"]

  insights:
    <<: *service
    build: *reference
    command: python -m ledgerline_reference insights
    environment: {<<: *environment, PORT: "8005"}
    ports: ["127.0.0.1:8005:8005"]

  notifier:
    <<: *service
    build: *reference
    command: python -m ledgerline_reference notifier
    environment: {<<: *environment, PORT: "8006"}
    ports: ["127.0.0.1:8006:8006"]

  seed:
    init: true
    build: *reference
    command: python -m ledgerline_reference seed
    environment: *environment
    depends_on:
      postgres: {condition: service_healthy}

  postgres:
    image: ${LEDGERLINE_POSTGRES_IMAGE:-postgres:17.6}
    command: postgres -c shared_preload_libraries=pg_stat_statements -c max_connections=200
    environment:
      # From 18 on, the image keeps its data elsewhere unless told, and refuses the volume below.
      PGDATA: /var/lib/postgresql/data
      POSTGRES_USER: ledgerline
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-ledgerline}
      POSTGRES_DB: ledgerline
    ports: ["127.0.0.1:5432:5432"]
    volumes: ["postgres-data:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, since the temporary server of a first start answers on the Unix socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=ledgerline]
      interval: 2s
      retries: 30

  redis:
    image: ${LEDGERLINE_REDIS_IMAGE:-redis:7.4.6}
    command: [redis-server, --appendonly, "yes", --requirepass, "${REDIS_PASSWORD:-ledgerline}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:-ledgerline}
    ports: ["127.0.0.1:6379:6379"]
    volumes: ["redis-data:/data"]
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep PONG]
      interval: 2s
      retries: 30

  # These four run only with `--profile observability`. observability/instrumented.yaml feeds them.
  prometheus:
    profiles: [observability]
    image: prom/prometheus:v3.5.0
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --enable-feature=exemplar-storage
      - --web.enable-otlp-receiver
    ports: ["127.0.0.1:9090:9090"]
    volumes: ["./observability/prometheus.yaml:/etc/prometheus/prometheus.yml:ro"]

  loki:
    profiles: [observability]
    image: grafana/loki:3.4.6
    command: [-config.file=/etc/loki/loki.yaml]
    ports: ["127.0.0.1:3100:3100"]
    volumes: ["./observability/loki.yaml:/etc/loki/loki.yaml:ro"]

  tempo:
    profiles: [observability]
    image: grafana/tempo:2.10.7
    command: [-config.file=/etc/tempo.yaml]
    ports: ["127.0.0.1:3200:3200", "127.0.0.1:4318:4318"]
    volumes: ["./observability/tempo.yaml:/etc/tempo.yaml:ro"]

  grafana:
    profiles: [observability]
    image: grafana/grafana:12.3.1
    environment:
      # No login, so only this machine may reach it, and only by the name `localhost`.
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_ANONYMOUS_ORG_ROLE: Editor
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_AUTH_BASIC_ENABLED: "false"
      GF_SERVER_ENFORCE_DOMAIN: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/ledgerline.json
      # It reports no usage and fetches nothing.
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_NEWS_NEWS_FEED_ENABLED: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
      GF_PLUGINS_PUBLIC_KEY_RETRIEVAL_DISABLED: "true"
      GF_SECURITY_DISABLE_GRAVATAR: "true"
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./observability/datasources.yaml:/etc/grafana/provisioning/datasources/ledgerline.yaml:ro
      - ./observability/dashboards.yaml:/etc/grafana/provisioning/dashboards/ledgerline.yaml:ro
      - ./observability/dashboard.json:/etc/grafana/dashboards/ledgerline.json:ro

volumes:
  postgres-data:
  redis-data:
