@G6 @spoiler @rule.chaos.own-flag
Feature: Flags together
  A teacher wants each flag to switch its own pathology, whichever others are on.

  Background:
    Given an account with 10 categorised purchases
    And 9 funded accounts

  @pathology @timing
  Scenario: Each flag that delays follows its own switch beside all the others
    When each of these flags is switched off and on while the others are on, at their mildest
      | flag                             | its symptom                                       |
      | slow_dependency:delay_ms=150     | 3 scores in a row take 100 ms longer than usual   |
      | blocking_event_loop:block_ms=150 | 3 scores in a row take 100 ms longer than usual   |
      | tail_latency:nth=10:delay_ms=150 | 2 of 20 screenings, 10 apart, take 100 ms longer  |
      | slow_consumer:delay_ms=250       | over 2 of 6 events still wait for insights        |
      | cold_cache rate_ttl_seconds=1    | the cached rates run out                          |
      | pool_starvation:size=8           | under 9 of 9 held bookings wait inside Postgres   |
    Then the number of flags whose symptom does not follow them is 0

  @pathology
  Scenario: Each flag that adds work follows its own switch beside all the others
    Given risk is warmed up with 60 scores
    When each of these flags is switched off and on while the others are on, at their mildest
      | flag                                 | its symptom                                      |
      | n_plus_one                           | a page of 10 rows takes 10 category queries      |
      | lock_contention                      | a held booking blocks one on another account     |
      | chatty_sanctions                     | a payment is screened more than once             |
      | retry_storm                          | a failed screening is tried more than twice      |
      | unbounded_cache:kib_per_request=4096 | risk twice grows by 32 MiB within 160 scores     |
      | unhandled_exception                  | a purchase with no category gets 500             |
      | healthcheck_cascade                  | a probe of the gateway reaches another service   |
      | missing_index                        | the history query takes a sequential scan        |
    Then the number of flags whose symptom does not follow them is 0
