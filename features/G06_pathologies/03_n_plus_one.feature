@G6 @6.3 @n_plus_one @spoiler @rule.flag.n_plus_one
Feature: N+1 queries
  A learner who turns this flag on should find real extra queries in Postgres.

  @pathology
  Scenario: A history page costs one query per row
    Given an account with 100 categorised purchases
    And "n_plus_one" is tried off, on and off again
    When each time, a history page of 10 rows is read
    And each time, a history page of 100 rows is read
    Then the number of category queries for 10 rows is at most 5 with the flag off
    And the number of category queries for 100 rows is at most 5 with the flag off
    And the number of category queries for 10 rows is from 10 to 55 with the flag on
    And the number of category queries for 100 rows is from 100 to 505 with the flag on
