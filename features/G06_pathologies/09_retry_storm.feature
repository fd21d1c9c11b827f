@G6 @6.9 @retry_storm @spoiler
Feature: A retry storm
  A learner should find a failing service being hit harder for it.

  @pathology
  Scenario: A failed screening is tried again and again without a pause
    Given a funded account
    When a payment meets a sanctions outage with "retry_storm:attempts=9" off, on and off again
    Then the number of lookup lines per payment is from 1 to 2 with the flag off
    And the number of lookup lines per payment is 9 with the flag on
    And the time to give up rises by less than 350 ms with the flag on

  @pathology
  Scenario: The storm ends when the 2 s for sanctions are up
    Given a funded account
    And "retry_storm" is in effect
    When the usual calls are made while sanctions is frozen
    Then payments get 504 within 3 s
