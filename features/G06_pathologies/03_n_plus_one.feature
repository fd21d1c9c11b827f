@G6 @6.3 @n_plus_one @spoiler
Feature: N+1 queries
  A learner who turns this flag on should find real extra queries in Postgres.

  @pathology
  Scenario: A history page costs one query per row
    Given an account with 100 categorised purchases
    When history pages of 10 and 100 rows are read with "n_plus_one" off, on and off again
    Then the number of category queries for 10 rows is at most 5 with the flag off
    And the number of category queries for 100 rows is at most 5 with the flag off
    And the number of category queries for 10 rows is from 10 to 50 with the flag on
    And the number of category queries for 100 rows is at least 100 with the flag on
    And the fastest page grows at least 1.1 times with the flag on
