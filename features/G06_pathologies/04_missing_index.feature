@G6 @6.4 @missing_index @spoiler @rule.flag.missing_index
Feature: A missing index
  A learner who asks Postgres for the plan should find a sequential scan.

  @pathology @rule.flag.missing_index.rebuilt
  Scenario: History turns to a sequential scan
    Given the seed's probe account
    And "missing_index" is tried off, on and off again
    When each time, its history is explained and read
    Then the number of sequential scans in the plan is 0 with the flag off
    And the number of sequential scans in the plan is 1 with the flag on
    And the number of blocks read per page grows at least 5 times with the flag on
