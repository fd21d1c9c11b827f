@G10 @guard
Feature: No observability yet
  A learner is to add metrics, structured logs and traces, so the stack starts with none.
  Once they are added, --instrumented retires this goal.

  Background:
    Given an account with 3 purchases in all categories and in none

  Scenario: No service has metrics
    When these calls are made to every service
      | method | path     | answer        |
      | GET    | /metrics | 404 not_found |
    Then each gets its answer

  Scenario: No service logs JSON
    When every service is asked for its health
    Then no line in any service's log is a JSON object

  Scenario: No answer or event carries a trace header
    When a payment is made and every service is asked for its health, under a caller's trace
    Then no answer and no stream entry has a trace header

  Scenario: No service exports telemetry
    Then no process has called the OTLP endpoint, and no container has an exporter configured
