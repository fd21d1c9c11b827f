@G1 @contract
Feature: Insights and notifications
  A customer wants to see where the money went, and to hear of each booking once.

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
    Then each gets its answer
    And its insights are correct within 5 s

  Scenario: An account with no bookings has empty insights and no notifications
    Given an account with 0 EUR cents
    Then the books reconcile

  Scenario: Insights includes seeded history, and adds to it
    Given the seed's probe account
    When it is paid 1 cent and spends it again
    Then its insights are correct within 5 s

  Scenario: Only bookings made through the API are notified
    Given the seed's probe account
    When it is paid 1 cent and spends it again
    Then within 5 s it has one notification for each API booking, read in pages of 100

  Scenario: Notifications are paged from the highest seq down
    Given an account with 14 purchases in all categories and in none
    Then within 5 s it has one notification for each API booking, read in pages of 4
