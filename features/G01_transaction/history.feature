@G1 @contract
Feature: History
  A customer wants to page through every booking, newest first, while new ones arrive.

  Scenario: History runs from the highest seq down, with category names
    Given an account with 14 purchases in all categories and in none
    When its history is read in pages of 5
    Then the pages hold the bookings that were there at the start, once each, highest seq first

  Scenario: Seeded history reads like any other
    Given the seed's probe account
    When its history is read in pages of 100
    Then the pages hold the bookings that were there at the start, once each, highest seq first

  Scenario: Paging neither skips nor repeats while bookings arrive
    Given an account with 14 purchases in all categories and in none
    When its history is read in pages of 4, with a booking after each
    Then the pages hold the bookings that were there at the start, once each, highest seq first
    And the books reconcile

  Scenario: History follows seq, whatever the timestamps say
    Given an account with 14 purchases in all categories and in none
    And its rows have equal and backward timestamps, as after a race or a clock change
    When its history is read in pages of 4
    Then the pages hold the bookings that were there at the start, once each, highest seq first

  Scenario: A page has 1 to 100 items, and 20 unless asked
    Given an account with 101 purchases in all categories and in none
    When accounts, history and notifications are each read with these queries
      | query                      | answer           | items |
      |                            | 200              | 20    |
      | limit=1                    | 200              | 1     |
      | limit=100                  | 200              | 100   |
      | limit=0                    | 422 naming limit |       |
      | limit=101                  | 422 naming limit |       |
      | limit=-1                   | 422 naming limit |       |
      | limit=1.5                  | 422 naming limit |       |
      | limit=5x                   | 422 naming limit |       |
      | limit=99999999999999999999 | 422 naming limit |       |
    Then each gets its answer

  Scenario: A made-up cursor does no harm
    Given a funded account
    When accounts, history and notifications are each read with these queries
      | query                       | answer                   |
      | cursor=not-a-cursor         | 200 or 422 naming cursor |
      | cursor=%27%3B--             | 200 or 422 naming cursor |
      | cursor=%00                  | 200 or 422 naming cursor |
      | cursor=99999999999999999999 | 200 or 422 naming cursor |
    Then each gets its answer
