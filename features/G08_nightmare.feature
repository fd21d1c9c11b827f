@G8 @pathology @spoiler @timing @rule.nightmare.slow @rule.nightmare.survives @rule.nightmare.ends
Feature: Nightmare degrades, doesn't collapse
  A teacher wants all fourteen pathologies at once to hurt, yet leave a system to investigate.
  The traffic is that of the baseline.

  Scenario: The nightmare is slow, keeps the money right and ends with the reset
    Given 8 funded accounts
    And "nightmare" is in effect
    When mixed traffic runs at 20 requests a second for 2 s
    And the flags are reset
    Then the share of requests that succeed is at least 90 %
    And the fastest payment is at least 950 ms
    And the time until all is healthy is at most 10 s
    And the books reconcile
