@G6 @6.13 @unhandled_exception @spoiler @rule.flag.unhandled_exception
Feature: An unhandled exception
  A learner should find a real stack trace behind a rare 500.

  @pathology @rule.flag.unhandled_exception.trace @rule.flag.unhandled_exception.contained @rule.answer.no-trace
  Scenario: A purchase with no category crashes its handler and nothing else
    Given a funded account
    And "unhandled_exception" is tried off, on and off again
    When each time, a purchase with no category is made, and then three other payments
    Then the number of 500 answers is 0 with the flag off
    And the number of 500 answers is 1 with the flag on
    And the number of logged frames with a file and a line is 0 with the flag off
    And the number of logged frames with a file and a line is at least 2 with the flag on
    And the number of other payments refused is 0 with the flag on or off
    And the books reconcile
