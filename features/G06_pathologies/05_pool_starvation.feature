@G6 @6.5 @pool_starvation @spoiler
Feature: Pool starvation
  A learner should find requests queueing in ledger while Postgres has room.

  @pathology
  Scenario: Only a few bookings reach Postgres at a time
    Given 13 funded accounts
    When 12 of them are locked and all are paid with "pool_starvation:size=3" off, on and off again
    Then the number of bookings waiting inside Postgres is 12 with the flag off
    And the number of bookings waiting inside Postgres is 3 with the flag on
    And the number of bookings completed meanwhile is 1 with the flag off
    And the number of bookings completed meanwhile is 0 with the flag on
