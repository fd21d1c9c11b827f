@G6 @6.6 @lock_contention @spoiler
Feature: Lock contention
  A learner should find unrelated bookings blocking each other in Postgres.

  @pathology
  Scenario: One held booking blocks a booking on another account
    Given 2 funded accounts
    When one is locked and both are paid with "lock_contention" off, on and off again
    Then the number of backends blocked by the held booking is 0 with the flag off
    And the number of backends blocked by the held booking is at least 1 with the flag on
    And the number of bookings completed meanwhile is 1 with the flag off
    And the number of bookings completed meanwhile is 0 with the flag on
