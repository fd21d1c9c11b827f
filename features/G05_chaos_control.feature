@G5 @contract
Feature: Chaos control
  A teacher wants to switch a pathology on and off under a running system.

  @rule.chaos.defaults @rule.chaos.stored @rule.chaos.published @rule.chaos.version
  Scenario: A configuration is stored with its defaults, and announced
    When these configurations are put
      | flags                             | rate_ttl_seconds | answer | flags.tail_latency          |
      | {"tail_latency": {"nth": 7}}      | 30               | 200    | {"nth": 7, "delay_ms": 500} |
      | {"tail_latency": {"delay_ms": 9}} |                  | 200    | {"nth": 10, "delay_ms": 9}  |
      | {"tail_latency": {"delay_ms": 9}} |                  | 200    | {"nth": 10, "delay_ms": 9}  |
      | {}                                |                  | 200    |                             |
    Then each gets its answer
    And each accepted one stood alone under a higher version, and no refused one changed anything
    And each accepted one was stored in the key ledgerline:chaos and published on its channel

  @rule.chaos.replace @rule.chaos.version @rule.chaos.defaults
  Scenario: A configuration replaces the one before it
    When these configurations are put
      | flags                                               | rate_ttl_seconds | answer | flags.retry_storm.attempts |
      | {"retry_storm": {"attempts": 9}}                    |                  | 200    | 9                          |
      | {"retry_storm": {}}                                 | 5                | 200    | 5                          |
      | {"chatty_sanctions": {}, "healthcheck_cascade": {}} |                  | 200    |                            |
      | {}                                                  |                  | 200    |                            |
      | {}                                                  |                  | 200    |                            |
    Then each gets its answer
    And each accepted one stood alone under a higher version, and no refused one changed anything
    And each accepted one was stored in the key ledgerline:chaos and published on its channel

  @rule.chaos.validation @rule.chaos.refusal-changes-nothing
  Scenario: A bad configuration is refused and changes nothing
    When these configurations are put
      | body                                                 | answer                                |
      | {"flags": {"retry_storm": {}}}                       | 200                                   |
      | {"flags": {"no_such_flag": {}}}                      | 422 naming flags.no_such_flag         |
      | {"flags": {"constructor": {}}}                       | 422 naming flags.constructor          |
      | {"flags": {"n_plus_one": {}, "N_PLUS_ONE": {}}}      | 422 naming flags.N_PLUS_ONE           |
      | {"flags": {"retry_storm": {"delay_ms": 5}}}          | 422 naming flags.retry_storm.delay_ms |
      | {"flags": {"n_plus_one": {"size": 1}}}               | 422 naming flags.n_plus_one.size      |
      | {"flags": {"retry_storm": {"attempts": "5"}}}        | 422 invalid_request                   |
      | {"flags": {"retry_storm": {"attempts": 5.5}}}        | 422 invalid_request                   |
      | {"flags": {"retry_storm": {"attempts": null}}}       | 422 invalid_request                   |
      | {"flags": {"pool_starvation": {"size": true}}}       | 422 invalid_request                   |
      | {"flags": {"retry_storm": {"attempts": 0}}}          | 422 naming flags.retry_storm.attempts |
      | {"flags": {"retry_storm": {"attempts": 4294967301}}} | 422 naming flags.retry_storm.attempts |
      | {"flags": {"n_plus_one": true}}                      | 422 invalid_request                   |
      | {"flags": {"n_plus_one": null}}                      | 422 invalid_request                   |
      | {"flags": {"n_plus_one": []}}                        | 422 invalid_request                   |
      | {"flags": ["n_plus_one"]}                            | 422 naming flags                      |
      | {"flags": []}                                        | 422 naming flags                      |
      | {"flags": null}                                      | 422 naming flags                      |
      | {}                                                   | 422 naming flags                      |
      | {"flags": {}, "speed": 1}                            | 422 naming speed                      |
      | {"flags": {}, "version": 1}                          | 422 naming version                    |
      | {"flags": {}, "rate_ttl_seconds": "60"}              | 422 naming rate_ttl_seconds           |
      | {"flags": {}, "rate_ttl_seconds": 0}                 | 422 naming rate_ttl_seconds           |
      | {"flags": {}, "rate_ttl_seconds": 1}                 | 200                                   |
      | {"flags": {}, "rate_ttl_seconds": 3600}              | 200                                   |
      | {"flags": {}, "rate_ttl_seconds": 3601}              | 422 naming rate_ttl_seconds           |
      | {"flags":                                            | 400 malformed_request                 |
    Then each gets its answer
    And each accepted one stood alone under a higher version, and no refused one changed anything

  @rule.chaos.validation @rule.chaos.defaults
  Scenario: Every parameter has the catalogue's default and bounds
    When these configurations are put
      | flags                                                               | answer                                                                                 |
      | {"slow_dependency": {}}                                             | 200                                                                                    |
      | {"tail_latency": {}}                                                | 200                                                                                    |
      | {"pool_starvation": {}}                                             | 200                                                                                    |
      | {"blocking_event_loop": {}}                                         | 200                                                                                    |
      | {"retry_storm": {}}                                                 | 200                                                                                    |
      | {"unbounded_cache": {}}                                             | 200                                                                                    |
      | {"slow_consumer": {}}                                               | 200                                                                                    |
      | {"cold_cache": {}}                                                  | 200                                                                                    |
      | {"slow_dependency": {"delay_ms": 0}}                                | 422 naming flags.slow_dependency.delay_ms                                              |
      | {"slow_dependency": {"delay_ms": 1}}                                | 200                                                                                    |
      | {"slow_dependency": {"delay_ms": 10000}}                            | 200                                                                                    |
      | {"slow_dependency": {"delay_ms": 10001}}                            | 422 naming flags.slow_dependency.delay_ms                                              |
      | {"tail_latency": {"nth": 1, "delay_ms": 0}}                         | 422 naming flags.tail_latency.nth and flags.tail_latency.delay_ms                      |
      | {"tail_latency": {"nth": 2, "delay_ms": 1}}                         | 200                                                                                    |
      | {"tail_latency": {"nth": 1000, "delay_ms": 10000}}                  | 200                                                                                    |
      | {"tail_latency": {"nth": 1001, "delay_ms": 10001}}                  | 422 naming flags.tail_latency.nth and flags.tail_latency.delay_ms                      |
      | {"pool_starvation": {"size": 0}}                                    | 422 naming flags.pool_starvation.size                                                  |
      | {"pool_starvation": {"size": 1}}                                    | 200                                                                                    |
      | {"pool_starvation": {"size": 8}}                                    | 200                                                                                    |
      | {"pool_starvation": {"size": 9}}                                    | 422 naming flags.pool_starvation.size                                                  |
      | {"blocking_event_loop": {"block_ms": 0}}                            | 422 naming flags.blocking_event_loop.block_ms                                          |
      | {"blocking_event_loop": {"block_ms": 1}}                            | 200                                                                                    |
      | {"blocking_event_loop": {"block_ms": 2000}}                         | 200                                                                                    |
      | {"blocking_event_loop": {"block_ms": 2001}}                         | 422 naming flags.blocking_event_loop.block_ms                                          |
      | {"retry_storm": {"attempts": 2}}                                    | 422 naming flags.retry_storm.attempts                                                  |
      | {"retry_storm": {"attempts": 3}}                                    | 200                                                                                    |
      | {"retry_storm": {"attempts": 50}}                                   | 200                                                                                    |
      | {"retry_storm": {"attempts": 51}}                                   | 422 naming flags.retry_storm.attempts                                                  |
      | {"unbounded_cache": {"kib_per_request": 3, "ceiling_mib": 7}}       | 422 naming flags.unbounded_cache.kib_per_request and flags.unbounded_cache.ceiling_mib |
      | {"unbounded_cache": {"kib_per_request": 4, "ceiling_mib": 8}}       | 200                                                                                    |
      | {"unbounded_cache": {"kib_per_request": 4096, "ceiling_mib": 2048}} | 200                                                                                    |
      | {"unbounded_cache": {"kib_per_request": 4097, "ceiling_mib": 2049}} | 422 naming flags.unbounded_cache.kib_per_request and flags.unbounded_cache.ceiling_mib |
      | {"slow_consumer": {"delay_ms": 0}}                                  | 422 naming flags.slow_consumer.delay_ms                                                |
      | {"slow_consumer": {"delay_ms": 1}}                                  | 200                                                                                    |
      | {"slow_consumer": {"delay_ms": 5000}}                               | 200                                                                                    |
      | {"slow_consumer": {"delay_ms": 5001}}                               | 422 naming flags.slow_consumer.delay_ms                                                |
      | {"cold_cache": {"load_ms": 0}}                                      | 422 naming flags.cold_cache.load_ms                                                    |
      | {"cold_cache": {"load_ms": 1}}                                      | 200                                                                                    |
      | {"cold_cache": {"load_ms": 1000}}                                   | 200                                                                                    |
      | {"cold_cache": {"load_ms": 1001}}                                   | 422 naming flags.cold_cache.load_ms                                                    |
    Then each gets its answer
    And each accepted one stood alone under a higher version, and no refused one changed anything

  @rule.chaos.race @rule.chaos.in-effect
  Scenario: Configurations that race get different versions
    When these configurations are sent at once
      | times | rate_ttl_seconds |
      | 4     | 100              |
      | 4     | 200              |
      | 4     | 300              |
    Then each gets 200
    And each has a version of its own, and GET gives the highest
    And every service reports the highest version within 2 s

  @rule.chaos.version @rule.chaos.in-effect
  Scenario: Versions are compared as numbers
    When clean configurations are put until the version has one more digit, as from 9 to 10
    Then each has a version of its own, and GET gives the highest
    And every service reports the highest version within 2 s

  @rule.fx.reload @rule.fx.cache
  Scenario: Each change renews the cached rates
    Given "rate_ttl_seconds=600" is in effect
    And ledgerline:fx:rates has 400 s to live
    When "retry_storm rate_ttl_seconds=600" is in effect
    And the stores are surveyed
    Then the life left in ledgerline:fx:rates is from 540 to 600 s

  @rule.fx.cache
  Scenario: A shorter life for the rates takes effect at once
    Given ledgerline:fx:rates has 3600 s to live
    When "rate_ttl_seconds=30" is in effect
    And the stores are surveyed
    Then the life left in ledgerline:fx:rates is from 10 to 30 s

  @spoiler @rule.chaos.in-effect @rule.chaos.reported
  Scenario: A flag takes effect live and is reversible
    Given an account with 20 categorised purchases
    And "n_plus_one" is tried off, on and off again
    When each time, a history page of 20 rows is read
    Then the number of category queries for 20 rows is at most 5 with the flag off
    And the number of category queries for 20 rows is at least 20 with the flag on

  @spoiler @rule.chaos.after-restart
  Scenario: A service has the flags again after its own restart
    Given an account with 20 categorised purchases
    And "n_plus_one" is in effect
    When all seven services are killed
    And everything is brought back
    And every service has reported the highest version, within 2 s
    And a history page of 20 rows is read
    Then the number of category queries is at least 20

  @rule.chaos.version
  Scenario: Versions go on rising after the gateway's restart
    Given "retry_storm" is in effect
    When gateway is killed
    And everything is brought back
    And these configurations are put
      | flags | answer |
      | {}    | 200    |
    Then each gets its answer
    And each accepted one stood alone under a higher version, and no refused one changed anything
    And every service reports the highest version within 2 s

  @rule.chaos.in-effect @rule.outage.recovery
  Scenario: A service that missed an announcement catches up
    When the six services behind the gateway are frozen
    And every subscription to Redis is cut
    And these configurations are sent
      | flags               | answer |
      | {"retry_storm": {}} | 200    |
    And everything is brought back
    Then each gets its answer
    And every service reports the highest version within 10 s

  @rule.chaos.no-key
  Scenario: With no key in Redis, the state is clean at version 0
    Given Redis has no key ledgerline:chaos
    When gateway is killed
    And everything is brought back
    And these calls are made
      | method | path       | answer | flags | rate_ttl_seconds | version | chaos_version |
      | GET    | /api/chaos | 200    | {}    | 60               | 0       |               |
      | GET    | /healthz   | 200    |       |                  |         | 0             |
    Then each gets its answer

  @spoiler @rule.chaos.without-redis @rule.outage.redis @rule.chaos.reported
  Scenario: Without Redis the last flags stay, and a change is refused
    Given an account with 20 categorised purchases
    And "clean" is in effect
    And "n_plus_one" is in effect
    When Redis is stopped
    And these configurations are sent
      | flags | answer                     |
      | {}    | 503 dependency_unavailable |
    And every service has reported the highest version, within 2 s
    And a history page of 20 rows is read
    And ledger is killed
    And ledger is brought back
    And ledger has reported that version or 0
    And everything is brought back
    And "clean" is in effect within 10 s
    Then each gets its answer
    And the number of category queries is at least 20

  @spoiler @waits @rule.flag.cold_cache.load
  Scenario: A foreign payment outlasts the default load of a cold cache
    Given a funded account
    And "cold_cache" is in effect
    And ledgerline:fx:rates has 0 s to live
    When these payments are sent
      | currency | answer |
      | "USD"    | 201    |
    Then each gets its answer
