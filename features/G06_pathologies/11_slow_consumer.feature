@G6 @6.11 @slow_consumer @spoiler
Feature: A slow consumer
  A learner should find one consumer group falling behind while payments look fine.

  @pathology
  Scenario: Only the backlog of insights grows, and then it drains
    Given a funded account
    When the groups are watched after 16 bookings with "slow_consumer:delay_ms=100" off, on and off again
    Then the backlog of insights is at most 2 with the flag off
    And the backlog of insights is at least 4 with the flag on
    And the backlog of notifier is at most 2 with the flag on or off
    And the time to drain rises by at least 800 ms with the flag on
    And the books reconcile
