@G6 @6.7 @blocking_event_loop @spoiler
Feature: A blocked event loop
  A learner should be able to tell a service that is blocked from one that only waits.

  @pathology
  Scenario: Concurrent scores finish one after another and health checks stall
    When 4 scores at once are timed beside health checks with "blocking_event_loop:block_ms=150" off, on and off again
    Then the slowest score rises by at least 450 ms with the flag on
    And the slowest score rises by less than 900 ms with the flag on
    And the slowest health check rises by at least 75 ms with the flag on
    But under "slow_dependency:delay_ms=150" the slowest of 4 scores rises by less than 400 ms
