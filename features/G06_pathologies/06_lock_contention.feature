@G6 @6.6 @lock_contention @spoiler @rule.flag.lock_contention
Feature: Lock contention
  A learner should find unrelated bookings blocking each other in Postgres.

  @pathology
  Scenario: One held booking blocks a booking on another account
    Given 2 funded accounts
    And "lock_contention" is tried off, on and off again
    When each time, the suite locks 1 of the accounts, pays those, and then pays a free one
    Then the number of bookings blocked by another booking is 0 with the flag off
    And the number of bookings blocked by another booking is at least 1 with the flag on
    And the number of bookings completed meanwhile is 1 with the flag off
    And the number of bookings completed meanwhile is 0 with the flag on
