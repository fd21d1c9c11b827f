@G6 @6.4 @missing_index @spoiler
Feature: A missing index
  A learner who asks Postgres for the plan should find a sequential scan.

  @pathology
  Scenario: History turns to a sequential scan
    When the probe account's history is explained and read with "missing_index" off, on and off again
    Then the number of sequential scans in the plan is 0 with the flag off
    And the number of sequential scans in the plan is 1 with the flag on
    And the number of blocks read per page grows at least 5 times with the flag on
    And the fastest page grows at least 1.1 times with the flag on
