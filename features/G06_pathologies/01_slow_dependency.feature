@G6 @6.1 @slow_dependency @spoiler @rule.flag.slow_dependency
Feature: A slow dependency
  A learner should find one slow service behind the slow payments, and the others well.

  @pathology @timing @rule.flag.slow_dependency.concurrent
  Scenario: The delay shows at risk and on payments, and nowhere else
    Given 3 funded accounts
    And "slow_dependency:delay_ms=200" is tried off, on and off again
    When each time, 5 scores are sent at once while risk's health is probed
    And each time, all accounts are paid at once
    And each time, 5 screenings are sent in turn
    And each time, a history page of 10 rows is read
    Then the fastest score is at least 195 ms with the flag on
    And the fastest score rises by at least 120 ms with the flag on
    And the fastest score rises by less than 300 ms with the flag on
    And the slowest score rises by less than 400 ms with the flag on
    And the fastest payment rises by at least 100 ms with the flag on
    And the fastest payment rises by less than 350 ms with the flag on
    And the median screening rises by less than 100 ms with the flag on
    And the median page rises by less than 100 ms with the flag on
