@G5 @contract
Feature: Chaos control
  A teacher wants to switch a pathology on and off under a running system.

  Scenario: A configuration is stored with its defaults, and announced
    When "tail_latency:nth=7 rate_ttl_seconds=30" is put, leaving delay_ms to its default
    Then the answer, GET, the Redis key and the channel all give it, with a higher version

  Scenario: A configuration replaces the one before it
    When these configurations are put
      | body                                                           | answer |
      | {"flags": {"retry_storm": {"attempts": 9}}}                    | 200    |
      | {"flags": {"retry_storm": {}}, "rate_ttl_seconds": 5}          | 200    |
      | {"flags": {"chatty_sanctions": {}, "healthcheck_cascade": {}}} | 200    |
      | {"flags": {}}                                                  | 200    |
      | {"flags": {}}                                                  | 200    |
    Then each gets its answer
    And each accepted one stood alone under a higher version, and no refused one changed anything

  Scenario: A bad configuration is refused and changes nothing
    When these configurations are put
      | body                                                | answer                          |
      | {"flags": {"retry_storm": {}}}                      | 200                             |
      | {"flags": {"no_such_flag": {}}}                     | 422 naming flags.no_such_flag   |
      | {"flags": {"n_plus_one": {}, "N_PLUS_ONE": {}}}     | 422 naming flags.N_PLUS_ONE     |
      | {"flags": {"retry_storm": {"delay_ms": 5}}}         | 422 invalid_request             |
      | {"flags": {"n_plus_one": {"size": 1}}}              | 422 invalid_request             |
      | {"flags": {"retry_storm": {"attempts": "5"}}}       | 422 invalid_request             |
      | {"flags": {"retry_storm": {"attempts": 5.5}}}       | 422 invalid_request             |
      | {"flags": {"n_plus_one": true}}                     | 422 invalid_request             |
      | {"flags": {"n_plus_one": null}}                     | 422 invalid_request             |
      | {"flags": ["n_plus_one"]}                           | 422 naming flags                |
      | {}                                                  | 422 naming flags                |
      | {"flags": {}, "speed": 1}                           | 422 naming speed                |
      | {"flags": {}, "rate_ttl_seconds": 0}                | 422 naming rate_ttl_seconds     |
      | {"flags": {}, "rate_ttl_seconds": 1}                | 200                             |
      | {"flags": {}, "rate_ttl_seconds": 3600}             | 200                             |
      | {"flags": {}, "rate_ttl_seconds": 3601}             | 422 naming rate_ttl_seconds     |
      | {"flags":                                           | 400 malformed_request           |
    Then each gets its answer
    And each accepted one stood alone under a higher version, and no refused one changed anything

  Scenario: Every parameter has the catalogue's default and bounds
    When each parameter is put at its default, at each bound and just beyond it
    Then each gets its answer
    And each accepted one stood alone under a higher version, and no refused one changed anything

  Scenario: Configurations that race get different versions
    When 12 configurations are put at once
    Then each has a version of its own, and the highest is in effect everywhere within 2 s

  Scenario: Each change renews the cached rates
    When "rate_ttl_seconds=600" and then "retry_storm rate_ttl_seconds=600" are put
    Then the key ledgerline:fx:rates was loaded since the last, to live that long

  @spoiler
  Scenario: A flag takes effect live and is reversible
    Given an account with 20 purchases in all categories and in none
    When a history page of 20 rows is read with "n_plus_one" off, on and off again
    Then the number of category queries for 20 rows is at most 5 with the flag off
    And the number of category queries for 20 rows is at least 20 with the flag on

  @spoiler
  Scenario: A service has the flags again after its own restart
    Given an account with 20 purchases in all categories and in none
    And "n_plus_one" is in effect
    When all seven services are killed and started again
    Then every service reports the same chaos version within 2 s
    And a history page of 20 rows still takes at least 20 category queries

  @spoiler
  Scenario: Without Redis the last flags stay, and a change is refused
    Given an account with 20 purchases in all categories and in none
    And "n_plus_one" is in effect
    When Redis is stopped
    Then putting the clean configuration gets 503 dependency_unavailable
    And every service reports the same chaos version within 2 s
    And a history page of 20 rows still takes at least 20 category queries
    And once Redis is back, the services follow a change again within 10 s
