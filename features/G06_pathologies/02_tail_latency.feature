@G6 @6.2 @tail_latency @spoiler @rule.flag.tail_latency
Feature: Tail latency
  A learner should find a tail that the median does not show.
  The beat is every nth call. A slow screening takes 100 ms longer than the fastest.

  @pathology @timing @rule.flag.tail_latency.count
  Scenario: One screening in nth is slow while the median holds
    Given "tail_latency:nth=4:delay_ms=200" is tried off, on and off again
    When each time, 16 screenings are sent in turn
    Then the number of slow screenings on the beat is 4 with the flag on
    And the number of slow screenings on the beat is at most 1 with the flag off
    And the number of slow screenings off the beat is at most 1 with the flag on or off
    And the fastest screening on the beat is at least 195 ms with the flag on
    And the fastest screening on the beat rises by less than 300 ms with the flag on
    And the median screening rises by less than 100 ms with the flag on
