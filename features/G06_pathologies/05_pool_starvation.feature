@G6 @6.5 @pool_starvation @spoiler @rule.flag.pool_starvation
Feature: Pool starvation
  A learner should find requests queueing in ledger while Postgres has room.

  @pathology @timing @rule.flag.pool_starvation.full-size
  Scenario: Only a few bookings reach Postgres at a time
    Given 13 funded accounts
    And "pool_starvation:size=3" is tried off, on and off again
    When each time, the suite locks 12 of the accounts, pays those, and then pays a free one
    Then the number of bookings waiting inside Postgres is 12 with the flag off
    And the number of bookings waiting inside Postgres is 3 with the flag on
    And the number of bookings completed meanwhile is 1 with the flag off
    And the number of bookings completed meanwhile is 0 with the flag on
