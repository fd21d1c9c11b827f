@G12 @metrics @needs.metrics
Feature: Rate, errors and duration
  Whoever watches a dashboard wants each service's requests counted and timed.

  @rule.telemetry.count
  Scenario: Requests are counted by route and status
    When these calls are counted
      | times | call                                 | status | also served by                 |
      | 2     | GET /api/accounts/{id}               | 404    | ledger                         |
      | 3     | GET /api/accounts/{id}               | 200    | ledger                         |
      | 4     | GET /api/accounts/{id}/transactions  | 200    | ledger                         |
      | 5     | GET /api/accounts/{id}/insights      | 200    | insights                       |
      | 6     | GET /api/accounts/{id}/notifications | 200    | notifier                       |
      | 7     | POST /api/transactions               | 201    | sanctions, risk, ledger and fx |
    Then the number of services that miscount them is 0

  @rule.telemetry.histogram
  Scenario: Every service times its requests
    When every service is called under 2 unsampled traces
    Then the number of services with no histogram of durations is 0

  @rule.telemetry.unit @rule.telemetry.buckets
  Scenario: A known delay shows in the histograms
    Given a funded account
    When risk is made to hold up 3 payments for 300 ms
    Then a histogram of risk shows that delay, in its unit and in its buckets
    And a histogram of gateway shows that delay, in its unit and in its buckets
