@G6 @6.2 @tail_latency @spoiler
Feature: Tail latency
  A learner should find a tail that the median does not show.

  @pathology
  Scenario: One screening in nth is slow while the median holds
    When 16 screenings are timed in turn with "tail_latency:nth=4:delay_ms=200" off, on and off again
    Then the number of slow screenings is at most 1 with the flag off
    And the number of slow screenings is from 4 to 5 with the flag on
    And the longest run of fast screenings is at most 3 with the flag on
    And the median screening rises by less than 100 ms with the flag on
