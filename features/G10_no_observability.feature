@G10 @guard
Feature: No observability yet
  A learner is to add metrics, structured logs and traces, so the stack starts with none.
  Once they are added, --instrumented retires this goal.

  Background:
    Given an account with 3 purchases in all categories and in none

  @rule.bare.no-metrics
  Scenario: No service has metrics
    When these calls are made to every service
      | method | path     | answer        |
      | GET    | /metrics | 404 not_found |
    Then each gets its answer

  @rule.bare.plain-logs
  Scenario: No service logs JSON
    When every service is asked for its health
    Then no line in any service's log is a JSON object

  @rule.bare.plain-logs
  Scenario: Nor does any log JSON in an outage
    When Postgres and Redis are stopped for 0.1 s
    Then no line in any service's log is a JSON object
    And all calls succeed again within 10 s

  @rule.bare.no-trace-header
  Scenario: No answer or event carries a trace header
    When a payment is made and every service is asked for its health, under a caller's trace
    Then the number of trace headers in answers is 0
    And the number of trace headers in events is 0

  @rule.bare.no-exporter
  Scenario: No service exports telemetry
    Then no process has called the OTLP endpoint, and no container has an exporter configured
