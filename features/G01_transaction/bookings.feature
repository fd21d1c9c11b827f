@G1 @contract
Feature: Bookings
  A customer wants the balance to be the sum of the bookings, and never less than nothing.

  Scenario: A deposit adds, and a withdrawal or purchase takes away
    Given an account with 0 EUR cents
    When these payments are sent
      | kind         | amount_minor | answer | balance |
      | "deposit"    | 10000        | 201    | 10000   |
      | "withdrawal" | 2500         | 201    | 7500    |
      | "purchase"   | 1250         | 201    | 6250    |
    Then each gets its answer
    And each booking can be read by its id
    And the books reconcile

  Scenario: The last cent can be spent, and no more
    Given an account with 1000 EUR cents
    When these payments are sent
      | kind         | amount_minor | answer                 | balance |
      | "purchase"   | 1001         | 409 insufficient_funds |         |
      | "withdrawal" | 1001         | 409 insufficient_funds |         |
      | "purchase"   | 1000         | 201                    | 0       |
      | "deposit"    | 7            | 201                    | 7       |
      | "withdrawal" | 7            | 201                    | 0       |
      | "withdrawal" | 1            | 409 insufficient_funds |         |
    Then each gets its answer
    And the books reconcile

  Scenario: A balance may reach the largest safe integer, and no more
    Given an account whose row says it holds 9007199254740981 cents
    When these payments are sent
      | kind       | amount_minor | answer            | balance          |
      | "deposit"  | 11           | 409 balance_limit |                  |
      | "deposit"  | 10           | 201               | 9007199254740991 |
      | "deposit"  | 1            | 409 balance_limit |                  |
      | "purchase" | 2            | 201               | 9007199254740989 |
    Then each gets its answer

  Scenario: A payment needs its account and its category to exist
    Given a funded account
    When these payments are sent
      | kind       | account_id | category_id | answer        |
      | "purchase" | "$unknown" |             | 404 not_found |
      | "deposit"  | "$unknown" |             | 404 not_found |
      | "purchase" |            | 12          | 201           |
      | "purchase" |            | 13          | 404 not_found |
      | "deposit"  |            | 13          | 404 not_found |
    Then each gets its answer
    And the books reconcile

  Scenario: Payments that meet at an account's lock cannot overdraw it
    Given an account with 1000 EUR cents
    When 8 withdrawals of 300 cents pile up behind a lock on the account
    Then exactly 3 are booked, and the others get 409 insufficient_funds
    And the books reconcile

  Scenario: A booking waits for a lock
    Given a funded account
    When a payment meets a lock on its account that is held for 0.9 s
    Then it is booked
    And the books reconcile

  Scenario: The categories are those in the database
    When the categories are read
    Then they equal the table categories
