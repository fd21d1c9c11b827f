@G12 @logs @needs.logs
Feature: Structured logs
  Whoever holds a request's id or its trace wants its records from every service.

  @rule.telemetry.records
  Scenario: Records are structured and carry the request id
    When every service is called under 4 sampled traces
    Then the number of services whose records lack structure, a level or the request id is 0

  @needs.traces @rule.telemetry.records-trace
  Scenario: Records carry the trace id
    When every service is called under 4 sampled traces
    Then the number of services whose records lack the trace id is 0
