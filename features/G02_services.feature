@G2 @contract
Feature: Really seven services
  A learner wants seven processes to look between, not one that answers on seven ports.

  @rule.health.answer @rule.service.environment
  Scenario: Seven services give seven names and instances
    When every service is asked for its health
    Then each gives its own name and an instance id that no other gives

  @rule.name.redis-client @rule.name.postgres-client
  Scenario: Each service names its connections after its instance
    Then Redis has a client named after each instance, and Postgres one named after ledger's

  @rule.service.separate
  Scenario: Stopping any one leaves the other six answering
    When each service in turn is frozen
    Then the number of services that fall silent with another is 0

  @rule.start.any-order @rule.health.instance-id
  Scenario: Each service starts while all the others are away
    Given a funded account
    When all seven are killed, and each is started while the other six are dead or frozen
    Then the number of services that do not serve alone is 0
    And the number of services that keep their instance id is 0
    And all calls succeed again within 10 s
    And the books reconcile

  @rule.health.shallow
  Scenario: A health answer calls nothing else
    When Postgres and Redis are frozen
    And every service is asked for its health
    Then each gets 200

  @rule.service.one-process
  Scenario: One process serves each service
    When many connections are opened to each service
    Then one process of each service takes them all
