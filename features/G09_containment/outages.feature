@G9 @resilience
Feature: Outages
  An operator wants a missing part to break only what needs it, quickly, and only while it is away.
  The usual calls are: payments, foreign payments, accounts, history, rates, insights and
  notifications. Those that a scenario does not mention may succeed or get 503 or 504.
  During an outage and after it, a listed merchant and a payment over the risk limit never get through.

  Background:
    Given a funded account

  @rule.outage.checks @rule.outage.recovery
  Scenario Outline: With <check> <fault> no payment gets through, and reads go on
    When the usual calls are made while <check> is <fault>
    And everything is brought back
    Then payments and foreign payments get <status> within 3 s
    And accounts, history, rates, insights and notifications succeed
    And all calls succeed again within 10 s
    And no payment that failed is booked
    And the books reconcile

    Examples: Stopped
      | check     | fault   | status     |
      | sanctions | stopped | 503 or 504 |
      | risk      | stopped | 503 or 504 |

    @waits
    Examples: Frozen
      | check     | fault  | status |
      | sanctions | frozen | 504    |
      | risk      | frozen | 504    |

  @waits @rule.outage.check-timeout
  Scenario: Sanctions and risk are given their 2 s
    When a payment is held up for 1.2 s at sanctions, and then as long at risk
    Then it gets 201
    And the books reconcile

  @rule.outage.answer @rule.outage.recovery
  Scenario Outline: With <service> <fault> only <failing> fail
    When the usual calls are made while <service> is <fault>
    And everything is brought back
    Then <failing> get 503 or 504 within 6 s
    And all other calls succeed
    And all calls succeed again within 10 s
    And the books reconcile

    @rule.outage.fx
    Examples: Fx stopped
      | service | fault   | failing                    |
      | fx      | stopped | rates and foreign payments |

    @waits @rule.outage.fx
    Examples: Fx frozen
      | service | fault  | failing                    |
      | fx      | frozen | rates and foreign payments |

    @rule.outage.consumer
    Examples: A consumer stopped
      | service  | fault   | failing       |
      | insights | stopped | insights      |
      | notifier | stopped | notifications |

    @waits @rule.outage.consumer
    Examples: A consumer frozen
      | service  | fault  | failing       |
      | insights | frozen | insights      |
      | notifier | frozen | notifications |

  @rule.outage.fx
  Scenario: Payments that wait for fx hold up nothing else
    When the usual calls follow 64 foreign payments while fx is frozen
    And everything is brought back
    Then rates and foreign payments get 503 or 504 within 6 s
    And all other calls succeed
    And all calls succeed again within 10 s
    And the books reconcile

  @rule.outage.ledger @rule.outage.answer @rule.outage.recovery
  Scenario Outline: With <part> <fault> callers are told so
    When the usual calls are made while <part> is <fault>
    And everything is brought back
    Then payments, foreign payments, accounts and history get 503 or 504 within 6 s
    And all calls succeed again within 10 s
    And the books reconcile

    Examples: Stopped
      | part     | fault   |
      | ledger   | stopped |
      | Postgres | stopped |

    @waits
    Examples: Frozen
      | part     | fault  |
      | ledger   | frozen |
      | Postgres | frozen |

  @timing @rule.outage.redis @rule.outage.redis-wait @rule.outage.recovery
  Scenario Outline: With Redis <fault> bookings go on
    Given the usual time of a payment
    When the usual calls are made while Redis is <fault>
    And 3 payments are timed
    And everything is brought back
    Then payments, foreign payments, accounts, history and rates succeed
    And the delay of a payment is under 400 ms
    And all calls succeed again within 10 s
    And the books reconcile

    Examples:
      | fault   |
      | stopped |
      | frozen  |

  @timing @rule.outage.redis-wait
  Scenario: A Redis that holds up only its writes does not hold up bookings
    Given the usual time of a payment
    When 3 payments are timed while Redis lacks the rates and holds up writes
    Then the delay of a payment is under 400 ms
    And the books reconcile

  @rule.outage.gateway @rule.outage.recovery
  Scenario Outline: With the gateway <fault> the services behind it go on
    When gateway is <fault>
    And 2 payments are sent straight to ledger
    And the running consumers catch up
    And everything is brought back
    Then the backlog of insights is 0
    And the backlog of notifier is 0
    And all calls succeed again within 10 s
    And the books reconcile

    Examples:
      | fault   |
      | stopped |
      | frozen  |

  @rule.outage.recovery @rule.name.redis-client @rule.name.postgres-client @rule.chaos.in-effect
  Scenario Outline: The services come back to <store> again and again
    When <store> is stopped for 3 s
    And <store> is killed for 0.1 s
    And <store> is killed for 0.1 s
    And the configuration is put twice, with 10 s for each change
    Then the number of changes that a service missed is 0
    And all calls succeed again within 10 s
    And Redis has a client named after each instance, and Postgres one named after ledger's
    And the books reconcile

    Examples:
      | store    |
      | Redis    |
      | Postgres |

  @slow @waits @rule.outage.recovery
  Scenario: No service gives up on the stores, or backs off for too long, in a long outage
    When Postgres and Redis are stopped for 35 s
    And the configuration is put twice, with 10 s for each change
    Then the number of changes that a service missed is 0
    And all calls succeed again within 10 s
    And the books reconcile
