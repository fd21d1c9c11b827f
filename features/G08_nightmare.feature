@G8 @pathology @spoiler
Feature: Nightmare degrades, doesn't collapse
  A teacher wants all fourteen pathologies at once to hurt, yet leave a system to investigate.
  The traffic is that of the baseline.

  Scenario: The nightmare is slow, keeps the money right and ends with the reset
    Given 8 funded accounts
    When mixed traffic runs at 20 requests a second for 1 s clean and 2 s in the nightmare
    Then p95 is at least 2 times that of the clean run
    And at least 90% of the requests succeed
    And within 10 s of the reset all is healthy, with the same seven instances
    And the books reconcile
