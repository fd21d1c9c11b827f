@G6 @6.14 @healthcheck_cascade @spoiler @rule.flag.healthcheck_cascade
Feature: A health check cascade
  A learner should find one probe turning into seven.

  Background:
    Given "healthcheck_cascade" is tried off, on and off again

  @pathology @rule.log.healthz
  Scenario: A probe of the gateway reaches all six other services
    When each time, the gateway's health is probed
    And each time, the gateway's health is probed while fx is frozen for 200 ms
    Then the number of services that the probe reaches is 0 with the flag off
    And the number of services that the probe reaches is 6 with the flag on
    And the time to the probe's answer is at least 150 ms with the flag on

  @pathology @rule.flag.healthcheck_cascade.always-200
  Scenario: A dead service does not end the cascade
    When the flag is switched on
    And risk is killed
    And the gateway's health is probed
    Then the number of services that the probe reaches is 5
