@G6 @6.11 @slow_consumer @spoiler @rule.flag.slow_consumer
Feature: A slow consumer
  A learner should find one consumer group falling behind while payments look fine.

  Background:
    Given a funded account

  @pathology @timing
  Scenario: Only the backlog of insights grows, and then it drains
    Given "slow_consumer:delay_ms=100" is tried off, on and off again
    When each time, 16 payments are made and the consumers get the time that the rules give
    Then the backlog of insights is at most 2 with the flag off
    And the backlog of insights is at least 4 with the flag on
    And the backlog of notifier is at most 2 with the flag on or off
    And the time to drain is at least 1500 ms with the flag on
    And the books reconcile

  @pathology @waits @rule.flag.slow_consumer.each-event
  Scenario: A backlog drains quickly once the flag is off
    Given "slow_consumer:delay_ms=500" is tried off, on and off again
    When the flag is switched on
    And the events of 16 payments queue up for insights
    And the flag is switched off
    Then the time that insights takes for the rest is under 3 s
