@G6 @6.13 @unhandled_exception @spoiler
Feature: An unhandled exception
  A learner should find a real stack trace behind a rare 500.

  @pathology
  Scenario: A purchase with no category crashes its handler and nothing else
    Given a funded account
    When a purchase with no category is made with "unhandled_exception" off, on and off again
    Then the number of 500 answers is 0 with the flag off
    And the number of 500 answers is 1 with the flag on
    And the number of trace frames logged is 0 with the flag off
    And the number of trace frames logged is at least 2 with the flag on
    And the number of other payments refused is 0 with the flag on or off
    And the books reconcile
