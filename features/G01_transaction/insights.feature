@G1 @contract
Feature: Insights and notifications
  A customer wants to see where the money went, and to hear of each booking once.

  @rule.insights.count @rule.insights.spending @rule.event.current
  Scenario: Insights counts every booking, and totals purchases in the account's currency
    Given an account with 100000 EUR cents
    When these payments are sent
      | kind         | amount_minor | currency | category_id | answer                 |
      | "purchase"   | 1250         |          | 1           | 201                    |
      | "purchase"   | 1250         |          | 1           | 201                    |
      | "purchase"   | 4000         | "USD"    | 2           | 201                    |
      | "purchase"   | 300          |          | absent      | 201                    |
      | "purchase"   | 400          |          | absent      | 201                    |
      | "withdrawal" | 500          |          | 1           | 201                    |
      | "deposit"    | 600          |          | 3           | 201                    |
      | "purchase"   | 999999       |          | 4           | 409 insufficient_funds |
    And the consumers have caught up
    And these calls are made
      | method | path                       | answer | transaction_count | categories |
      | GET    | /api/accounts/$id/insights | 200    | 8                 | 3          |
    Then each gets its answer
    And its insights count and total its bookings in Postgres

  @rule.insights.spending @rule.field.bounds
  Scenario: A spending total is exact far beyond 32 bits
    Ledger books any amount of the model. Only the gateway asks risk.

    Given an account with 1000000000000 EUR cents
    When these payments are sent to ledger
      | times | kind       | amount_minor  | answer |
      | 3     | "deposit"  | 1000000000000 | 201    |
      | 3     | "purchase" | 2147483647    | 201    |
      | 3     | "purchase" | 999999999999  | 201    |
      | 1     | "purchase" | 1             | 201    |
    And the consumers have caught up
    And these calls are made to every service that takes them
      | method | path                       | answer | categories.0.count | categories.0.total_minor |
      | GET    | /api/accounts/$id/insights | 200    | 7                  | 3006442450939            |
    Then each gets its answer
    And the account holds 993557549061 cents
    And the books reconcile

  @rule.consumer.accounts @rule.answer.complete
  Scenario: An account with no bookings has empty insights and no notifications
    Given an account with 0 EUR cents
    When these calls are made to every service that takes them
      | method | path                            | answer | transaction_count | categories | items | next_cursor |
      | GET    | /api/accounts/$id/insights      | 200    | 0                 | []         |       |             |
      | GET    | /api/accounts/$id/notifications | 200    |                   |            | []    | null        |
      | GET    | /api/accounts/$id/transactions  | 200    |                   |            | []    | null        |
    Then each gets its answer
    And the gateway gives the same data as the service behind it

  @rule.insights.seeded
  Scenario: Insights includes seeded history, and adds to it
    Given the seed's probe account
    When these payments are sent
      | kind       | amount_minor | answer |
      | "deposit"  | 1            | 201    |
      | "purchase" | 1            | 201    |
    And the consumers have caught up
    And the seeded rows are surveyed
    Then each gets its answer
    And its insights count and total its bookings in Postgres
    And the number of the busiest, quietest and other accounts whose insights are wrong is 0

  @rule.notifier.not-seeded @rule.notifier.each-booking
  Scenario: Only bookings made through the API are notified
    Given the seed's probe account
    When these payments are sent
      | kind         | amount_minor | answer |
      | "deposit"    | 1            | 201    |
      | "withdrawal" | 1            | 201    |
    And the consumers have caught up
    And its notifications are read in pages of 100
    Then each gets its answer
    And the pages hold every booking made through the API that was there at the start, once, highest seq first

  @rule.notifier.each-booking @rule.list.order @rule.list.complete @rule.list.full-pages
  Scenario: Notifications are paged from the highest seq down
    Given an account with 14 purchases in all categories and in none
    And the consumers have caught up
    When its notifications are read in pages of 1, 4, 5 and 15
    Then the pages hold every booking that was there at the start, once, highest seq first
