@G1 @contract
Feature: Calls between services
  An implementer wants to replace any one service and keep the other six.

  @rule.sanctions.one-list @rule.sanctions.every-payment
  Scenario: Sanctions screens against one watchlist or all
    When these screenings are sent to sanctions
      | merchant_name   | list_id          | answer | matched |
      | "$each_listed"  | $each_other_list | 200    | false   |
      | "$each_listed"  | $its_list        | 200    | true    |
      | "$each_listed"  | null             | 200    | true    |
      | "$each_listed"  | absent           | 200    | true    |
      | "Corner Bakery" | absent           | 200    | false   |
    Then each gets its answer

  @rule.sanctions.match
  Scenario: Every listed name matches, however it is stored
    When these screenings are sent to sanctions on one connection
      | merchant_name                | answer | matched |
      | "$each_stored_in_lower_case" | 200    | true    |
    Then each gets its answer

  @rule.request.every-service @rule.field.bounds @rule.sanctions.outage-merchant
  Scenario: Sanctions refuses a bad screening request
    When these screenings are sent to sanctions
      | merchant_name           | list_id | note | answer                     |
      |                         | null    |      | 200                        |
      |                         | 1       |      | 200                        |
      |                         | 8       |      | 200                        |
      |                         | 0       |      | 422 naming list_id         |
      |                         | 9       |      | 422 naming list_id         |
      |                         | 257     |      | 422 naming list_id         |
      |                         | "1"     |      | 422 naming list_id         |
      |                         | 1.5     |      | 422 naming list_id         |
      |                         | true    |      | 422 naming list_id         |
      | 200 times "😀"          |         |      | 200                        |
      | 201 times "x"           |         |      | 422 naming merchant_name   |
      | ""                      |         |      | 422 naming merchant_name   |
      | "ab\n"                  |         |      | 422 naming merchant_name   |
      | "a\u0000b"              |         |      | 422 naming merchant_name   |
      | 7                       |         |      | 422 naming merchant_name   |
      | absent                  |         |      | 422 naming merchant_name   |
      |                         |         | "x"  | 422 naming note            |
      | "TEST SANCTIONS OUTAGE" |         |      | 503 dependency_unavailable |
      | "TEST SANCTIONS OUTAGE" | 8       |      | 503 dependency_unavailable |
    Then each gets its answer

  @rule.risk.limit @rule.request.every-service
  Scenario: Risk scores a payment by itself
    When these payments are sent to risk
      | kind         | amount_minor  | answer                  | declined |
      | "purchase"   | 1             | 200                     | false    |
      | "purchase"   | 5000000       | 200                     | false    |
      | "purchase"   | 5000001       | 200                     | true     |
      | "withdrawal" | 5000001       | 200                     | true     |
      | "purchase"   | 1000000000000 | 200                     | true     |
      | "deposit"    | 1000000000000 | 200                     | false    |
      | "deposit"    | 0             | 422 naming amount_minor |          |
    Then each gets its answer

  @rule.request.every-service @rule.key.repeat
  Scenario: Ledger books by itself, and checks what it is sent
    Given an account with 2000 EUR cents
    When these payments are sent to ledger
      | Idempotency-Key | amount_minor | answer                     |
      | "k"             | 1250         | 201                        |
      | "k"             | 1250         | 201 as row 1               |
      | "k"             | 1            | 422 idempotency_key_reused |
      |                 | 1250         | 409 insufficient_funds     |
      |                 | 4294967297   | 409 insufficient_funds     |
      |                 | -1           | 422 naming amount_minor    |
    Then each gets its answer
    And the books reconcile

  @rule.read.gateway @rule.answer.model @rule.field.uuid
  Scenario: Each read behind the gateway answers as the gateway does
    Given an account with 14 purchases in all categories and in none
    And the consumers have caught up
    When these calls are made to every service that takes them
      | method | path                            | answer |
      | GET    | /api/accounts                   | 200    |
      | GET    | /api/accounts/$id               | 200    |
      | GET    | /api/transactions/$booking      | 200    |
      | GET    | /api/accounts/$id/transactions  | 200    |
      | GET    | /api/accounts/$id/insights      | 200    |
      | GET    | /api/accounts/$id/notifications | 200    |
      | GET    | /api/categories                 | 200    |
      | GET    | /api/rates                      | 200    |
    And these calls are made to every service that takes them
      | method | path                                          | answer | items | transaction_count |
      | GET    | /api/accounts/$id_in_upper_case/transactions  | 200    | 15    |                   |
      | GET    | /api/accounts/$id_in_upper_case/notifications | 200    | 15    |                   |
      | GET    | /api/accounts/$id_in_upper_case/insights      | 200    |       | 15                |
    Then each gets its answer
    And the gateway gives the same data as the service behind it

  @rule.answer.unknown-keys @rule.read.gateway @rule.request-id.downstream
  Scenario: The gateway and ledger understand another implementation's answers
    Given an account with 3 purchases in all categories and in none
    And the services' answers to each other are worded as another implementation might
    When these payments are sent
      | X-Request-ID | merchant_name | currency | amount_minor | answer              |
      | "$unknown"   | "Café 😀"     | "USD"    |              | 201                 |
      | "not kept"   |               | "GBP"    |              | 201                 |
      |              | "$listed"     |          |              | 403 sanctions_match |
      |              |               |          | 5000001      | 403 risk_declined   |
    And the consumers have caught up
    And these calls are made
      | method | path                       | answer        |
      | GET    | $each_paged                | 200           |
      | GET    | /api/accounts/$id          | 200           |
      | GET    | /api/accounts/$id/insights | 200           |
      | GET    | /api/transactions/$booking | 200           |
      | GET    | /api/transactions/$unknown | 404 not_found |
      | GET    | /api/rates                 | 200           |
      | GET    | /api/categories            | 200           |
    And its history is read in pages of 4
    And its notifications are read in pages of 4
    Then each gets its answer
    And each created_at is within 60 s of Postgres's clock
    And each request id was passed to every service that had a hand in its answer
    And the pages hold every booking that was there at the start, once, highest seq first
    And the books reconcile
