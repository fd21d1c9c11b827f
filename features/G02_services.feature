@G2 @contract
Feature: Really seven services
  A learner wants seven processes to look between, not one that answers on seven ports.

  Scenario: Seven services give seven names and instances
    When every service is asked for its health
    Then each gives its own name and an instance id that no other gives

  Scenario: Each service names its connections after its instance
    When every service is asked for its health
    Then Redis has a client named after each instance, and Postgres one named after ledger's

  Scenario: Stopping any one leaves the other six answering
    When each service in turn is killed and started again
    Then it fell silent while the other six answered as the same instances
    And it came back as a new instance

  Scenario: A health answer calls nothing else
    When Postgres and Redis are frozen
    Then all seven services answer /healthz
