@G12 @needs.traces
Feature: Traces
  Whoever looks into a slow or failed payment wants its whole story in one trace, and no noise.

  @traces @rule.telemetry.server-spans @rule.telemetry.nesting @rule.telemetry.store-spans
  @rule.telemetry.no-orphans
  Scenario: A payment is one trace through five services
    Given a funded account
    When a payment in a foreign currency is traced
    Then the trace has a server span of gateway, sanctions, risk, ledger and fx
    And the server span of gateway encloses that of sanctions, risk and ledger
    And the server span of ledger encloses that of fx
    And the server span of ledger encloses a call to Postgres
    And the server span of fx encloses a call to Redis
    And the number of spans whose parent is missing is 0

  @traces @rule.telemetry.sampled
  Scenario: What the caller samples is traced everywhere
    When every service is called under 8 sampled traces
    Then the number of services that drop a trace is 0

  @traces @rule.telemetry.unsampled
  Scenario: What the caller does not sample is traced nowhere
    When every service is called under 8 unsampled traces
    Then the number of services that trace a call is 0

  @traces @rule.telemetry.new-trace
  Scenario: The gateway starts traces for callers that bring none
    When the gateway is called up to 200 times with no traceparent
    Then the number of traces that start is at least 1

  @stream @rule.telemetry.stream
  Scenario: Both consumers join the payment's trace
    Given a funded account
    When a payment in a foreign currency is traced
    Then the work of insights and notifier joins the trace

  @stream @rule.telemetry.stream-crash
  Scenario: The trace outlives a crash of ledger
    Given a funded account
    When a payment whose event waits for Redis through a crash of ledger is traced
    Then the work of insights and notifier joins the trace

  @quiet @waits @rule.telemetry.quiet
  Scenario: An idle stack starts next to no traces
    When the stack is idle for 3 s
    Then the number of traces that start is at most 2
