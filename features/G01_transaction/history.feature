@G1 @contract
Feature: History
  A customer wants to page through every booking, newest first, while new ones arrive.

  @rule.list.order @rule.list.complete @rule.list.full-pages @rule.read.booking
  Scenario: History runs from the highest seq down, with category names
    With the first deposit there are 15 bookings, so most of these end on a full page.

    Given an account with 14 purchases in all categories and in none
    When its history is read in pages of 1, 5, 14 and 15
    Then the pages hold every booking that was there at the start, once, highest seq first

  @rule.list.complete @rule.read.booking
  Scenario: Seeded history reads like any other
    Given the seed's probe account
    When its history is read in pages of 100
    And the seeded rows are surveyed
    Then the pages hold every booking that was there at the start, once, highest seq first
    And the number of the busiest, quietest and other accounts whose history is wrong is 0

  @rule.list.complete
  Scenario: Paging neither skips nor repeats while bookings arrive
    Given an account with 14 purchases in all categories and in none
    And the consumers have caught up
    When its history is read in pages of 4, while more arrive
    And the consumers have caught up
    And its notifications are read in pages of 4, while more arrive
    Then the pages hold every booking that was there at the start, once, highest seq first
    And the books reconcile

  @rule.list.order
  Scenario: History follows seq, whatever the timestamps say
    Given an account with 14 purchases in all categories and in none
    And the times of its bookings are equal or run backwards, as after a change of the clock
    When its history is read in pages of 4
    Then the pages hold every booking that was there at the start, once, highest seq first

  @rule.list.limit @rule.request.details @rule.request.every-service
  Scenario: A page has 1 to 100 items, and 20 unless asked
    Given an account with 101 purchases in all categories and in none
    And the consumers have caught up
    When these calls are made to every service that takes them
      | method | path                                   | answer           | items |
      | GET    | $each_paged                            | 200              | 20    |
      | GET    | $each_paged?limit=1                    | 200              | 1     |
      | GET    | $each_paged?limit=100                  | 200              | 100   |
      | GET    | $each_paged?limit=0                    | 422 naming limit |       |
      | GET    | $each_paged?limit=101                  | 422 naming limit |       |
      | GET    | $each_paged?limit=-1                   | 422 naming limit |       |
      | GET    | $each_paged?limit=1.5                  | 422 naming limit |       |
      | GET    | $each_paged?limit=5x                   | 422 naming limit |       |
      | GET    | $each_paged?limit=many                 | 422 naming limit |       |
      | GET    | $each_paged?limit=4294967297           | 422 naming limit |       |
      | GET    | $each_paged?limit=99999999999999999999 | 422 naming limit |       |
    Then each gets its answer
    And the books reconcile

  @rule.list.bad-cursor @rule.request.no-500
  Scenario: A made-up cursor does no harm
    Given a funded account
    When these calls are made to every service that takes them
      | method | path                                    | answer                   |
      | GET    | $each_paged?cursor=not-a-cursor         | 200 or 422 naming cursor |
      | GET    | $each_paged?cursor=%27%3B--             | 200 or 422 naming cursor |
      | GET    | $each_paged?cursor=%00                  | 200 or 422 naming cursor |
      | GET    | $each_paged?cursor=%25+%C2%B2           | 200 or 422 naming cursor |
      | GET    | $each_paged?cursor=-1                   | 200 or 422 naming cursor |
      | GET    | $each_paged?cursor=2147483648           | 200 or 422 naming cursor |
      | GET    | $each_paged?cursor=9223372036854775808  | 200 or 422 naming cursor |
      | GET    | $each_paged?cursor=99999999999999999999 | 200 or 422 naming cursor |
      | GET    | $each_paged?cursor=$unknown             | 200 or 422 naming cursor |
      | GET    | $each_paged?cursor=AAAA                 | 200 or 422 naming cursor |
      | GET    | $each_paged?cursor=e30%3D               | 200 or 422 naming cursor |
      | GET    | $each_paged?cursor=bnVsbA               | 200 or 422 naming cursor |
    Then each gets its answer
