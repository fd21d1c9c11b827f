@G12 @saturation @needs.metrics
Feature: Saturation
  Whoever sees latency rise wants to see which resource has run out.

  @rule.telemetry.pool
  Scenario: A queue for the pool shows
    When the suite makes 6 payments wait for ledger's pool
    Then the number of series that show it is at least 1

  @rule.telemetry.backlog
  Scenario: A consumer's backlog shows
    Given a funded account
    When the suite makes insights fall 16 events behind
    Then the number of series that show it is at least 1

  @rule.telemetry.memory
  Scenario: Growing memory shows
    When the suite makes risk keep 64 MiB more
    Then the number of series that show it is at least 1
