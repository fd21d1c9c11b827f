@G7 @baseline @timing @rule.load.no-errors @rule.load.p95 @rule.load.drains
Feature: Clean baseline is healthy
  A learner needs a healthy system to compare with. Of every 20 requests, 9 are purchases, 1 is a
  foreign purchase, 2 are deposits, 4 read history, 3 read an account and 1 reads insights.

  Scenario: Mixed traffic at 50 requests a second is served well
    Given 8 funded accounts
    When mixed traffic runs at 50 requests a second for 4 s, after 0.5 s of warm-up
    Then the number of failed requests is 0
    And the p95 is under 400 ms
    And the books reconcile
