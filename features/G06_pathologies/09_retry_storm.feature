@G6 @6.9 @retry_storm @spoiler @rule.flag.retry_storm
Feature: A retry storm
  A learner should find a failing service being hit harder for it.

  Background:
    Given a funded account

  @pathology @timing @rule.flag.retry_storm.no-pause
  Scenario: A failed screening is tried again and again without a pause
    Given "retry_storm:attempts=9" is tried off, on and off again
    When each time, a payment is made to "TEST SANCTIONS OUTAGE"
    Then the number of screenings is from 1 to 2 with the flag off
    And the number of screenings is 9 with the flag on
    And the time between screenings rises by less than 300 ms with the flag on

  @pathology @waits @rule.flag.retry_storm.deadline
  Scenario: The storm ends when the 2 s for sanctions are up
    Given "retry_storm:attempts=3" is tried off, on and off again
    When each time, a payment is made to "TEST SANCTIONS OUTAGE"
    And the flag is switched on
    And a payment meets a frozen sanctions
    Then the number of screenings is 3 with the flag on
    And the status of that payment is 504
    And the time to its answer is under 3 s
