@G6 @6.12 @cold_cache @spoiler @rule.flag.cold_cache
Feature: A cold cache
  A learner should find a latency spike that comes once per cache lifetime.

  Background:
    Given a funded account

  @pathology @timing @rule.flag.cold_cache.load @rule.fx.refresh
  Scenario: The rates run out and the next foreign payment pays for it
    Given "cold_cache:load_ms=200 rate_ttl_seconds=1" is tried off, on and off again
    When each time, foreign payments come at 10 a second for 1.3 s
    Then the least life left in the key is at least 25 % with the flag off
    And the number of expiries is 1 with the flag on
    And the most life left in the key is from 50 to 100 % with the flag on or off
    And the spike after an expiry is from 120 to 450 ms with the flag on

  @slow @waits @rule.flag.cold_cache.load @rule.fx.refresh
  Scenario: The spike returns every minute
    Given "cold_cache:load_ms=400 rate_ttl_seconds=60" is tried off, on and off again
    When each time, foreign payments come at 1 a second for 150 s
    Then the least life left in the key is at least 45 % with the flag off
    And the number of expiries is 2 with the flag on
    And the spike after an expiry is at least 200 ms with the flag on
