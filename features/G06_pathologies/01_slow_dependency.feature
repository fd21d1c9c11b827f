@G6 @6.1 @slow_dependency @spoiler
Feature: A slow dependency
  A learner should find one slow service behind the slow payments, and the others well.

  @pathology
  Scenario: The delay shows at risk and on payments, and nowhere else
    Given 3 funded accounts
    When 5 scores at once and other calls are timed with "slow_dependency:delay_ms=200" off, on and off again
    Then the fastest score rises by at least 120 ms with the flag on
    And the slowest score rises by less than 400 ms with the flag on
    And the fastest payment rises by at least 100 ms with the flag on
    And the median screening rises by less than 100 ms with the flag on
    And the median read rises by less than 100 ms with the flag on
