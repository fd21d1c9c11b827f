@G1 @contract
Feature: Sanctions and risk
  A bank wants listed merchants and oversized payments stopped before anything is booked.

  @rule.sanctions.every-payment @rule.pay.refusal-books-nothing
  Scenario: A merchant on any watchlist is refused, for every kind
    Given a funded account
    When these payments are sent
      | kind         | merchant_name  | answer              |
      | "deposit"    | "$each_listed" | 403 sanctions_match |
      | "withdrawal" | "$each_listed" | 403 sanctions_match |
      | "purchase"   | "$each_listed" | 403 sanctions_match |
    Then each gets its answer
    And the books reconcile

  @rule.sanctions.match @rule.sanctions.whole-name
  Scenario: Screening ignores letter case and spacing, and nothing else
    Given a funded account
    When these payments are sent
      | merchant_name                | answer              |
      | "$listed"                    | 403 sanctions_match |
      | "$listed_in_upper_case"      | 403 sanctions_match |
      | "$listed_in_lower_case"      | 403 sanctions_match |
      | "$listed_with_wide_gaps"     | 403 sanctions_match |
      | "  $listed  "                | 403 sanctions_match |
      | "$listed_with_no_gaps"       | 201                 |
      | "$listed_less_its_start"     | 201                 |
      | "$listed_less_its_end"       | 201                 |
      | "$listed_less_its_last_word" | 201                 |
      | "$listed_in_reverse_order"   | 201                 |
      | "$listed and Daughters"      | 201                 |
      | "Not $listed"                | 201                 |
      | "$listed!"                   | 201                 |
      | "${listed_less_its_end}_"    | 201                 |
      | "%"                          | 201                 |
      | ".*"                         | 201                 |
      | "(["                         | 201                 |
      | "constructor"                | 201                 |
    Then each gets its answer
    And the books reconcile

  @rule.sanctions.outage-merchant
  Scenario: The reserved merchant meets a sanctions outage
    Given a funded account
    When these payments are sent
      | kind       | merchant_name             | answer                     |
      | "purchase" | "TEST SANCTIONS OUTAGE"   | 503 dependency_unavailable |
      | "deposit"  | "TEST SANCTIONS OUTAGE"   | 503 dependency_unavailable |
      | "purchase" | "Test Sanctions Outage"   | 201                        |
      | "purchase" | "TEST SANCTIONS OUTAGE 2" | 201                        |
    Then each gets its answer
    And no payment that failed is booked

  @rule.risk.limit
  Scenario: Risk declines what goes out above 5,000,000
    Given a funded account
    When these payments are sent
      | kind         | amount_minor | answer            |
      | "purchase"   | 5000000      | 201               |
      | "purchase"   | 5000001      | 403 risk_declined |
      | "withdrawal" | 5000000      | 201               |
      | "withdrawal" | 5000001      | 403 risk_declined |
      | "purchase"   | 10000000     | 403 risk_declined |
      | "purchase"   | 2147483648   | 403 risk_declined |
      | "purchase"   | 4294967297   | 403 risk_declined |
      | "deposit"    | 5000001      | 201               |
    Then each gets its answer
    And the books reconcile

  @rule.risk.unconverted
  Scenario: Risk looks at the amount before conversion
    Given a funded account
    When these payments are sent
      | currency | amount_minor | answer            |
      | "USD"    | 5000000      | 201               |
      | "USD"    | 5000001      | 403 risk_declined |
      | "GBP"    | 5000000      | 201               |
      | "GBP"    | 5000001      | 403 risk_declined |
    Then each gets its answer
    And the books reconcile

  @rule.pay.refusal-rank
  Scenario: Refusals rank as validation, sanctions, risk, existence, idempotency, funds
    Given an account with 2000 EUR cents
    When these payments are sent
      | kind     | merchant_name | amount_minor  | account_id | category_id | Idempotency-Key | answer                     |
      |          |               | 1250          |            |             | "used"          | 201                        |
      | "refund" | "$listed"     | 5000001       | "$unknown" |             | "used"          | 422 naming kind            |
      |          | "$listed"     | 5000001       | "12"       |             | "used"          | 422 naming account_id      |
      |          | "$listed"     | 0             |            |             | "used"          | 422 naming amount_minor    |
      |          | "$listed"     | 1000000000001 |            |             | "used"          | 422 naming amount_minor    |
      |          | "$listed"     | 5000001       |            | 32768       | "used"          | 422 naming category_id     |
      |          | "$listed"     | 5000001       |            |             | 256 times "k"   | 422 naming Idempotency-Key |
      |          | "$listed"     | 5000001       | "$unknown" |             | "used"          | 403 sanctions_match        |
      |          | "$listed"     | 1250          |            |             | "used"          | 403 sanctions_match        |
      |          |               | 5000001       | "$unknown" |             | "used"          | 403 risk_declined          |
      |          |               | 5000001       |            | 13          | "used"          | 403 risk_declined          |
      |          |               | 5000001       |            |             | "used"          | 403 risk_declined          |
      |          |               | 9999          |            | 13          | "used"          | 404 not_found              |
      |          |               | 9999          |            | 13          |                 | 404 not_found              |
      |          |               | 9999          |            |             | "used"          | 422 idempotency_key_reused |
      |          |               | 1250          |            |             | "used"          | 201 as row 1               |
      |          |               | 9999          |            |             |                 | 409 insufficient_funds     |
    Then each gets its answer
    And the books reconcile

  @rule.request.alone @rule.sanctions.every-payment @rule.risk.limit @rule.request-id.returned
  Scenario: Payments that arrive together are each judged on their own
    Given a funded account
    When these payments are sent at once
      | times | X-Request-ID | merchant_name | amount_minor | category_id | answer              | request id |
      | 4     | "$unknown"   | "$unknown"    | 100          |             | 201                 | kept       |
      | 4     | "$unknown"   | "$listed"     | 200          |             | 403 sanctions_match | kept       |
      | 4     | "$unknown"   |               | 5000001      |             | 403 risk_declined   | kept       |
      | 4     | "$unknown"   |               | 300          | 13          | 404 not_found       | kept       |
      | 4     | "$unknown"   | "$unknown"    | 400          | absent      | 201                 | kept       |
    Then each gets its answer
    And the books reconcile
