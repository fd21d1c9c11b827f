@G6 @6.10 @unbounded_cache @spoiler
Feature: An unbounded cache
  A learner should find one service's memory growing with its traffic.

  Background:
    Given risk is warmed up with 60 scores

  # The ceiling has room for two arms, or it would hide a flag that sticks.
  @pathology
  Scenario: Risk keeps memory for every score
    Given risk has kept 120 scores before, under "unbounded_cache:kib_per_request=2048:ceiling_mib=256"
    When 60 scores are made with "unbounded_cache:kib_per_request=2048:ceiling_mib=256" off, on and off again
    Then the memory growth rises by at least 60 MiB with the flag on

  @pathology
  Scenario: The ceiling protects the host
    When 60 scores are made with "unbounded_cache:kib_per_request=2048:ceiling_mib=8" off, on and off again
    Then the memory growth rises by less than 60 MiB with the flag on

  @slow
  Scenario: Memory grows under half a minute of steady traffic
    When 20 scores a second are made for 30 s with "unbounded_cache:kib_per_request=256" off, on and off again
    Then the memory growth rises by at least 75 MiB with the flag on
