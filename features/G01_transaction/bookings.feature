@G1 @contract
Feature: Bookings
  A customer wants the balance to be the sum of the bookings, and never less than nothing.

  @rule.pay.booking @rule.pay.balance-sum @rule.pay.seq @rule.sql.last-seq @rule.read.booking
  Scenario: A deposit adds, and a withdrawal or purchase takes away
    Given an account with 0 EUR cents
    When these payments are sent
      | kind         | amount_minor | answer | seq | booked_minor | balance_minor |
      | "deposit"    | 10000        | 201    | 1   | 10000        | 10000         |
      | "withdrawal" | 2500         | 201    | 2   | -2500        | 7500          |
      | "purchase"   | 1250         | 201    | 3   | -1250        | 6250          |
    And the stores are surveyed
    Then each gets its answer
    And each reads back the same, by its id in either letter case
    And the account holds 6250 cents
    And the number of the suite's accounts whose last_seq is not their number of bookings is 0
    And the books reconcile

  @rule.pay.no-overdraft @rule.pay.refusal-books-nothing @rule.pay.seq
  Scenario: The last cent can be spent, and no more
    Given an account with 1000 EUR cents
    When these payments are sent
      | kind         | amount_minor | answer                 | seq | balance_minor |
      | "purchase"   | 1001         | 409 insufficient_funds |     |               |
      | "withdrawal" | 1001         | 409 insufficient_funds |     |               |
      | "purchase"   | 1000         | 201                    | 2   | 0             |
      | "deposit"    | 7            | 201                    | 3   | 7             |
      | "withdrawal" | 7            | 201                    | 4   | 0             |
      | "withdrawal" | 1            | 409 insufficient_funds |     |               |
    Then each gets its answer
    And the account holds 0 cents
    And the books reconcile

  @rule.pay.balance-limit
  Scenario: A balance may reach the largest safe integer, and no more
    Given an account whose row says it holds 9007199254740981 cents
    When these payments are sent
      | kind       | amount_minor  | currency | answer            | balance_minor    |
      | "deposit"  | 11            |          | 409 balance_limit |                  |
      | "deposit"  | 1000000000000 | "USD"    | 409 balance_limit |                  |
      | "deposit"  | 10            |          | 201               | 9007199254740991 |
      | "deposit"  | 1             |          | 409 balance_limit |                  |
      | "purchase" | 2             |          | 201               | 9007199254740989 |
    Then each gets its answer
    And each reads back the same, by its id in either letter case
    And the account holds 9007199254740989 cents

  @rule.pay.balance-limit
  Scenario: Deposits that meet at an account's lock cannot overfill it
    Given an account whose row says it holds 9007199254740981 cents
    When these payments are sent behind a lock on the account
      | times | kind      | amount_minor |
      | 4     | "deposit" | 4            |
    Then 2 of them get 201
    And 2 of them get 409 balance_limit
    And the account holds 9007199254740989 cents

  @rule.pay.existence @rule.pay.refusal-books-nothing
  Scenario: A payment needs its account and its category to exist
    Given a funded account
    When these payments are sent to gateway and ledger
      | kind         | account_id                             | category_id | answer        |
      | "purchase"   | "$unknown"                             |             | 404 not_found |
      | "deposit"    | "$unknown"                             |             | 404 not_found |
      | "deposit"    | "00000000-0000-0000-0000-000000000000" |             | 404 not_found |
      | "deposit"    | "12345678-1234-f234-1234-123456789abc" |             | 404 not_found |
      | "purchase"   |                                        | 12          | 201           |
      | "withdrawal" |                                        | 12          | 201           |
      | "deposit"    |                                        | 12          | 201           |
      | "purchase"   |                                        | 13          | 404 not_found |
      | "withdrawal" |                                        | 13          | 404 not_found |
      | "deposit"    |                                        | 13          | 404 not_found |
      | "purchase"   |                                        | 257         | 404 not_found |
      | "purchase"   |                                        | 32767       | 404 not_found |
    Then each gets its answer
    And the books reconcile

  @rule.pay.no-overdraft @rule.pay.row-lock
  Scenario: Payments that meet at an account's lock cannot overdraw it
    Given an account with 1000 EUR cents
    When these payments are sent behind a lock on the account
      | times | kind         | amount_minor |
      | 8     | "withdrawal" | 300          |
    Then 3 of them get 201
    And 5 of them get 409 insufficient_funds
    And the account holds 100 cents
    And the books reconcile

  @rule.pay.lock-wait @rule.pay.row-lock @waits
  Scenario: A booking waits for a lock
    Given a funded account
    When these payments are sent behind a lock on the account that is held for 1.6 s
      | kind       | Idempotency-Key | answer |
      | "purchase" |                 | 201    |
      | "deposit"  | "k"             | 201    |
    Then each gets its answer
    And the books reconcile

  @rule.outage.no-leak @rule.pay.refusal-books-nothing
  Scenario: Refusals and repeats use nothing up
    There are more of each than a pool has connections.

    Given an account with 2000 EUR cents
    When these payments are sent to ledger
      | times | Idempotency-Key | amount_minor | category_id | answer                     |
      | 1     | "k"             | 1250         |             | 201                        |
      | 34    | "k"             | 1250         |             | 201 as row 1               |
      | 34    | "k"             | 1            |             | 422 idempotency_key_reused |
      | 34    |                 | 1250         |             | 409 insufficient_funds     |
      | 34    |                 | 1            | 13          | 404 not_found              |
      | 1     |                 | 750          |             | 201                        |
    And these calls are made
      | times | method | path                                 | answer        |
      | 34    | GET    | /api/accounts/$unknown/transactions  | 404 not_found |
      | 34    | GET    | /api/accounts/$unknown/insights      | 404 not_found |
      | 34    | GET    | /api/accounts/$unknown/notifications | 404 not_found |
    Then each gets its answer
    And the books reconcile

  @rule.read.categories
  Scenario: The categories are those in the database
    When these calls are made to every service that takes them
      | method | path            | answer | items |
      | GET    | /api/categories | 200    | 12    |
    Then each gets its answer
    And each lists the rows of the table categories
