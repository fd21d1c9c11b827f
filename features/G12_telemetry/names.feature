@G12 @named @needs.any
Feature: Names
  Whoever opens a trace or a graph wants to know which service it is about.

  @rule.telemetry.arrival @rule.telemetry.name
  Scenario: Each service has a name of its own
    When every service is called under 2 sampled traces
    Then the number of services that are badly named is 0
