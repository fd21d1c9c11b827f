@G1 @contract
Feature: Idempotency keys
  A caller who is not sure that a payment arrived wants to send it again without paying twice.

  Background:
    Given an account with 10000 EUR cents

  @rule.key.repeat
  Scenario: A repeat returns the first answer, whatever happened since
    When these payments are sent
      | Idempotency-Key | kind      | currency | category_id | answer       |
      | "first"         |           |          |             | 201          |
      | "first"         |           |          |             | 201 as row 1 |
      | "second"        |           | "USD"    |             | 201          |
      | "third"         | "deposit" |          | absent      | 201          |
      | "first"         |           |          |             | 201 as row 1 |
      | "second"        |           | "USD"    |             | 201 as row 3 |
      | "third"         | "deposit" |          | absent      | 201 as row 4 |
    Then each gets its answer
    And the books reconcile

  @rule.key.absent
  Scenario: Without a key, a repeat is another payment
    When these payments are sent
      | X-Request-ID | answer | balance_minor |
      |              | 201    | 8750          |
      |              | 201    | 7500          |
      | "same"       | 201    | 6250          |
      | "same"       | 201    | 5000          |
    And these payments are sent behind a lock on the account
      | times | X-Request-ID | answer |
      | 3     | "same"       | 201    |
    Then each gets its answer
    And the account holds 1250 cents
    And the books reconcile

  @rule.key.repeat
  Scenario: Payloads are compared after parsing
    When these payments are sent to gateway and ledger
      | Idempotency-Key | account_id          | merchant_name | category_id | body                                     | answer       | seq |
      | "k"             | "$id"               | "Café"        | absent      |                                          | 201          | 2   |
      | "k"             | "$id_in_upper_case" | "Café"        | absent      |                                          | 201 as row 1 | 2   |
      | "k"             | "$id"               | "Caf\u00e9"   | absent      |                                          | 201 as row 1 | 2   |
      | "k"             | "$id"               | "Café"        | null        |                                          | 201 as row 1 | 2   |
      | "k"             | absent              | "Café"        | absent      | $unclosed,$space"\u0061ccount_id":"$id"} | 201 as row 1 | 2   |
    Then each gets its answer
    And the books reconcile

  @rule.key.reused
  Scenario: A key cannot be used for another payload
    When these payments are sent
      | Idempotency-Key | kind         | amount_minor | currency | merchant_name         | category_id | answer                     |
      | "k"             |              |              |          |                       |             | 201                        |
      | "k"             | "withdrawal" |              |          |                       |             | 422 idempotency_key_reused |
      | "k"             | "deposit"    |              |          |                       |             | 422 idempotency_key_reused |
      | "k"             |              | 1251         |          |                       |             | 422 idempotency_key_reused |
      | "k"             |              |              | "USD"    |                       |             | 422 idempotency_key_reused |
      | "k"             |              |              |          | "corner bakery"       |             | 422 idempotency_key_reused |
      | "k"             |              |              |          | "Corner Bakery "      |             | 422 idempotency_key_reused |
      | "k"             |              |              |          |                       | 2           | 422 idempotency_key_reused |
      | "k"             |              |              |          |                       | absent      | 422 idempotency_key_reused |
      | "k"             |              |              |          |                       |             | 201 as row 1               |
      | "none"          |              |              |          |                       | absent      | 201                        |
      | "none"          |              |              |          |                       | 1           | 422 idempotency_key_reused |
      | "joined"        |              |              |          | "Aa 1"                | 2           | 201                        |
      | "joined"        |              |              |          | "Aa "                 | 12          | 422 idempotency_key_reused |
      | "joined"        |              |              |          | "BB 1"                | 2           | 422 idempotency_key_reused |
      | "long"          |              |              |          | 199 times "x" and "é" |             | 201                        |
      | "long"          |              |              |          | 199 times "x" and "è" |             | 422 idempotency_key_reused |
    Then each gets its answer
    And the books reconcile

  @rule.key.scope
  Scenario: A key belongs to one account
    Given a funded account
    When these payments are sent
      | Idempotency-Key | account_id  | answer       |
      | "$id"           | "$id"       | 201          |
      | "$id"           | "$other_id" | 201          |
      | "$id"           | "$id"       | 201 as row 1 |
      | "$id"           | "$other_id" | 201 as row 2 |
    And these payments are sent behind a lock on the account
      | Idempotency-Key | account_id  | answer |
      | "running"       | "$id"       | 201    |
      | "running"       | "$other_id" | 201    |
    Then each gets its answer
    And the books reconcile

  @rule.key.refused
  Scenario: A refusal does not use up the key
    When these payments are sent
      | Idempotency-Key | kind      | amount_minor | merchant_name           | category_id | answer                     |
      | "k"             |           | 0            |                         |             | 422 naming amount_minor    |
      | "k"             |           |              | "$listed"               |             | 403 sanctions_match        |
      | "k"             |           |              | "TEST SANCTIONS OUTAGE" |             | 503 dependency_unavailable |
      | "k"             |           | 5000001      |                         |             | 403 risk_declined          |
      | "k"             |           |              |                         | 13          | 404 not_found              |
      | "k"             |           | 30000        |                         |             | 409 insufficient_funds     |
      | "k"             |           | 20000        |                         |             | 409 insufficient_funds     |
      |                 | "deposit" | 10000        |                         |             | 201                        |
      | "k"             |           | 20000        |                         |             | 201                        |
    Then each gets its answer
    And no payment that failed is booked

  @rule.key.format @rule.key.opaque @rule.request.every-service
  Scenario: A key is an opaque string of 1 to 255 printable ASCII characters
    When these payments are sent to gateway and ledger
      | Idempotency-Key                        | amount_minor | answer                     |
      | "k"                                    | 1            | 201                        |
      | "K"                                    | 2            | 201                        |
      | "\"k\""                                | 3            | 201                        |
      | "%6b"                                  | 4            | 201                        |
      | "a b,c;d=e:f/'%_\\#?~ 1"               | 5            | 201                        |
      | "a b,c;d=e:f/'%_\\#?~ 2"               | 6            | 201                        |
      | "a b,c;d=e:f/'%_\\#?~ 1"               | 5            | 201 as row 5               |
      | 254 times "k"                          | 7            | 201                        |
      | 255 times "k"                          | 8            | 201                        |
      | 254 times "k" and "!"                  | 9            | 201                        |
      | "Aa"                                   | 10           | 201                        |
      | "BB"                                   | 11           | 201                        |
      | "0"                                    | 12           | 201                        |
      | "00"                                   | 13           | 201                        |
      | "0"                                    | 12           | 201 as row 13              |
      | "null"                                 | 14           | 201                        |
      | "null"                                 | 14           | 201 as row 16              |
      | "__proto__"                            | 15           | 201                        |
      | "abcdef00-0000-4000-8000-000000000000" | 16           | 201                        |
      | "ABCDEF00-0000-4000-8000-000000000000" | 17           | 201                        |
      | 256 times "k"                          | 18           | 422 naming Idempotency-Key |
      | ""                                     | 18           | 422 naming Idempotency-Key |
      | "a\tb"                                 | 18           | 422 naming Idempotency-Key |
      | "fête"                                 | 18           | 422 naming Idempotency-Key |
    Then each gets its answer
    And the account holds 9847 cents
    And the books reconcile

  @rule.key.running @rule.pay.row-lock
  Scenario: Repeats that overlap the first are booked once
    When these payments are sent behind a lock on the account
      | times | Idempotency-Key | amount_minor |
      | 8     | "k"             | 10000        |
    Then each gets 201 or 409 request_in_progress
    And the account holds 0 cents
    And the books reconcile

  @rule.key.running @rule.key.reused
  Scenario: Of overlapping payloads under one key, one is booked
    When these payments are sent behind a lock on the account
      | Idempotency-Key | merchant_name |
      | "k"             | "One"         |
      | "k"             | "Another"     |
    Then 1 of them gets 201
    And 1 of them gets 422 idempotency_key_reused or 409 request_in_progress
    And the books reconcile

  @rule.key.no-expiry
  Scenario: A key is still known after many others, and after ten years
    When these payments are sent to ledger
      | times | Idempotency-Key | amount_minor | answer |
      | 1     | "old"           | 1000         | 201    |
      | 20    | "$unknown"      | 1            | 201    |
    And the consumers have caught up
    And 3650 days pass for the account
    And these payments are sent
      | Idempotency-Key | amount_minor | answer | seq |
      | "new"           | 1            | 201    | 23  |
      | "old"           | 1000         | 201    | 2   |
    Then each gets its answer
    And the account holds 8979 cents
