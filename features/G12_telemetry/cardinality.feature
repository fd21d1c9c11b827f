@G12 @cardinality
Feature: Cardinality
  Whoever pays for the back ends wants them to grow with the routes, not with the customers.

  @needs.metrics @rule.telemetry.series
  Scenario: New accounts and paths add no series
    When 50 new accounts are used, and as many unknown paths are asked of each service
    Then the largest number of new series in a service is at most 20

  @needs.traces @rule.telemetry.span-names
  Scenario: New accounts and paths add no span names
    When 5 new accounts are used, and as many unknown paths are asked of each service
    Then the number of span names with an id, a merchant or a path in them is 0
