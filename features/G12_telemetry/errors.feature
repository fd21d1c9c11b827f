@G12 @errors @needs.traces
Feature: Errors in traces
  Whoever searches for failed requests wants the stack's own failures, and their causes.

  Background:
    Given a funded account

  @rule.telemetry.5xx
  Scenario: A 5xx marks its server spans
    When a payment that sanctions answers with 503 is traced
    Then the server spans of gateway and sanctions are marked as errors

  @rule.telemetry.4xx
  Scenario: A refusal is no error of the server
    When a payment that ledger refuses for lack of funds is traced
    Then the server spans of gateway and ledger are not marked as errors

  @rule.telemetry.5xx @rule.telemetry.exception
  Scenario: An exception's stack can be found from its trace
    When a payment on which ledger is made to throw is traced
    Then the server spans of gateway and ledger are marked as errors
    And the number of stack frames in the trace is at least 2
