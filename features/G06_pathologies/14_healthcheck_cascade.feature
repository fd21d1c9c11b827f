@G6 @6.14 @healthcheck_cascade @spoiler
Feature: A health check cascade
  A learner should find one probe turning into seven.

  @pathology
  Scenario: A probe of the gateway reaches all six other services
    When the gateway's health is probed with "healthcheck_cascade" off, on and off again
    Then the number of services that log the probe is 0 with the flag off
    And the number of services that log the probe is 6 with the flag on

  @pathology
  Scenario: A dead service does not end the cascade
    Given "healthcheck_cascade" is in effect
    When risk is killed
    Then a probe of the gateway gets 200, and the five services that are left log it
