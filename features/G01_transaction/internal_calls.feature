@G1 @contract
Feature: Calls between services
  An implementer wants to replace any one service and keep the other six.

  Scenario: Sanctions screens against one watchlist or all
    When sanctions is asked about a name from each watchlist, on each list and on all
    Then each name matches on its own list and on all, and nowhere else

  Scenario: Sanctions refuses a bad screening request
    When these screenings are sent to sanctions
      | merchant_name           | list_id | answer                     |
      |                         | null    | 200                        |
      |                         | 1       | 200                        |
      |                         | 8       | 200                        |
      |                         | 0       | 422 naming list_id         |
      |                         | 9       | 422 naming list_id         |
      | absent                  |         | 422 naming merchant_name   |
      | "TEST SANCTIONS OUTAGE" |         | 503 dependency_unavailable |
    Then each gets its answer

  Scenario: Risk scores a payment by itself
    When these payments are sent to risk
      | kind       | amount_minor  | answer                  | declined |
      | "purchase" | 5000000       | 200                     | false    |
      | "purchase" | 5000001       | 200                     | true     |
      | "purchase" | 1000000000000 | 200                     | true     |
      | "deposit"  | 1000000000000 | 200                     | false    |
      | "deposit"  | 0             | 422 naming amount_minor |          |
    Then each gets its answer

  Scenario: Ledger books by itself, and checks what it is sent
    Given an account with 2000 EUR cents
    When these payments are sent to ledger
      | Idempotency-Key | amount_minor | answer                     |
      | "k"             | 1250         | 201                        |
      | "k"             | 1250         | 201 as row 1               |
      | "k"             | 1            | 422 idempotency_key_reused |
      |                 | 1250         | 409 insufficient_funds     |
      |                 | -1           | 422 naming amount_minor    |
    Then each gets its answer
    And the books reconcile

  Scenario: Each read behind the gateway answers as the gateway does
    Given an account with 14 purchases in all categories and in none
    When every public read is also made at the service that owns it
    Then both give the same data
