@G1 @contract
Feature: Idempotency keys
  A caller who is not sure that a payment arrived wants to send it again without paying twice.

  Background:
    Given an account with 10000 EUR cents

  Scenario: A repeat returns the first answer, whatever happened since
    When these payments are sent
      | Idempotency-Key | currency | answer       |
      | "first"         |          | 201          |
      | "first"         |          | 201 as row 1 |
      | "second"        | "USD"    | 201          |
      | "first"         |          | 201 as row 1 |
      | "second"        | "USD"    | 201 as row 3 |
    Then each gets its answer
    And the books reconcile

  Scenario: Without a key, a repeat is another payment
    When these payments are sent
      | X-Request-ID | answer | balance |
      |              | 201    | 8750    |
      |              | 201    | 7500    |
      | "same"       | 201    | 6250    |
      | "same"       | 201    | 5000    |
    Then each gets its answer
    And the books reconcile

  Scenario: Payloads are compared after parsing
    When these payments are sent
      | Idempotency-Key | account_id       | merchant_name | category_id | answer       |
      | "k"             | "$id"            | "Café"        | absent      | 201          |
      | "k"             | "$upper_case_id" | "Café"        | absent      | 201 as row 1 |
      | "k"             | "$id"            | "Caf\u00e9"   | absent      | 201 as row 1 |
      | "k"             | "$id"            | "Café"        | null        | 201 as row 1 |
    Then each gets its answer
    And a repeat with its keys in another order and spacing gets the same booking
    And the books reconcile

  Scenario: A key cannot be used for another payload
    When these payments are sent
      | Idempotency-Key | kind         | amount_minor | currency | merchant_name   | category_id | answer                     |
      | "k"             |              |              |          |                 |             | 201                        |
      | "k"             | "withdrawal" |              |          |                 |             | 422 idempotency_key_reused |
      | "k"             |              | 1251         |          |                 |             | 422 idempotency_key_reused |
      | "k"             |              |              | "USD"    |                 |             | 422 idempotency_key_reused |
      | "k"             |              |              |          | "corner bakery" |             | 422 idempotency_key_reused |
      | "k"             |              |              |          |                 | 2           | 422 idempotency_key_reused |
      | "k"             |              |              |          |                 | absent      | 422 idempotency_key_reused |
      | "k"             |              |              |          |                 |             | 201 as row 1               |
    Then each gets its answer
    And the books reconcile

  Scenario: A key belongs to one account
    Given a funded account
    When these payments are sent
      | Idempotency-Key | account_id  | answer       |
      | "$id"           | "$id"       | 201          |
      | "$id"           | "$other_id" | 201          |
      | "$id"           | "$id"       | 201 as row 1 |
      | "$id"           | "$other_id" | 201 as row 2 |
    Then each gets its answer
    And the books reconcile

  Scenario: A refusal does not use up the key
    When these payments are sent
      | Idempotency-Key | kind      | amount_minor | merchant_name | category_id | answer                  |
      | "k"             |           | 0            |               |             | 422 naming amount_minor |
      | "k"             |           |              | "$listed"     |             | 403 sanctions_match     |
      | "k"             |           | 5000001      |               |             | 403 risk_declined       |
      | "k"             |           |              |               | 13          | 404 not_found           |
      | "k"             |           | 30000        |               |             | 409 insufficient_funds  |
      | "k"             |           | 20000        |               |             | 409 insufficient_funds  |
      |                 | "deposit" | 10000        |               |             | 201                     |
      | "k"             |           | 20000        |               |             | 201                     |
    Then each gets its answer
    And the books reconcile

  Scenario: A key is an opaque string of 1 to 255 printable ASCII characters
    When these payments are sent
      | Idempotency-Key          | amount_minor | answer                     |
      | "k"                      | 1            | 201                        |
      | "K"                      | 2            | 201                        |
      | "\"k\""                  | 3            | 201                        |
      | "%6b"                    | 4            | 201                        |
      | "a b,c;d=e:f/'%_\\#?~ 1" | 5            | 201                        |
      | "a b,c;d=e:f/'%_\\#?~ 2" | 6            | 201                        |
      | "a b,c;d=e:f/'%_\\#?~ 1" | 5            | 201 as row 5               |
      | 254 times "k"            | 7            | 201                        |
      | 255 times "k"            | 8            | 201                        |
      | 256 times "k"            | 9            | 422 naming Idempotency-Key |
    Then each gets its answer
    And the books reconcile

  Scenario: Repeats that overlap the first are booked once
    When 8 payments with one key pile up behind a lock on the account
    Then all get the same booking, or 409 request_in_progress
    And the books reconcile
