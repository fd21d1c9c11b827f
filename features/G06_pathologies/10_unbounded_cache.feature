@G6 @6.10 @unbounded_cache @spoiler @rule.flag.unbounded_cache
Feature: An unbounded cache
  A learner should find one service's memory growing with its traffic.

  Background:
    Given risk is warmed up with 60 scores

  # The ceiling has room for two arms, or it would hide a flag that sticks.
  @pathology @rule.flag.unbounded_cache.stops
  Scenario: Risk keeps memory for every score
    Given "unbounded_cache:kib_per_request=2048:ceiling_mib=256" is tried off, on and off again
    And risk has kept 120 scores under that flag before
    When each time, 60 scores are sent in turn
    Then the memory growth rises by at least 60 MiB with the flag on

  @pathology @rule.flag.unbounded_cache.ceiling
  Scenario: The ceiling protects the host
    Given "unbounded_cache:kib_per_request=4096:ceiling_mib=96" is tried off, on and off again
    When each time, 60 scores are sent in turn
    Then the memory growth rises by at least 48 MiB with the flag on
    And the memory growth rises by less than 168 MiB with the flag on

  @slow @waits
  Scenario: Memory grows under half a minute of steady traffic
    Given "unbounded_cache:kib_per_request=256" is tried off, on and off again
    When each time, 20 scores a second are sent for 30 s
    Then the memory growth rises by at least 75 MiB with the flag on
