@G6 @6.7 @blocking_event_loop @spoiler @rule.flag.blocking_event_loop
Feature: A blocked event loop
  A learner should be able to tell a service that is blocked from one that only waits.

  @pathology @timing @rule.flag.blocking_event_loop.health
  Scenario: Concurrent scores finish one after another and health checks stall
    Given "blocking_event_loop:block_ms=150" is tried off, on and off again
    When each time, 4 scores are sent at once while risk's health is probed
    Then the slowest score rises by at least 450 ms with the flag on
    And the slowest score rises by less than 900 ms with the flag on
    And the slowest health check rises by at least 75 ms with the flag on
