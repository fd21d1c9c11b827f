@G9 @resilience
Feature: Crashes
  A customer who was told 201 wants that payment kept, once, whatever dies afterwards.

  Background:
    Given 4 funded accounts

  @rule.pay.durable @rule.key.durable @rule.key.settles
  Scenario Outline: Killing <part> under load loses and doubles nothing
    When <part> is killed and started again once under 60 payments a second
    And each key that was booked is repeated
    Then each gets <answer>
    And the books reconcile

    Examples:
      | part     | answer            |
      | ledger   | 201 or 503 or 504 |
      | insights | 201               |
      | notifier | 201               |
      | Postgres | 201 or 503 or 504 |
      | Redis    | 201               |

  @slow @rule.pay.durable @rule.key.durable @rule.outage.recovery
  Scenario: A hundred kills under load lose and double nothing
    When each part in turn is killed and started again 104 times in all under 30 payments a second
    And each key that was booked is repeated
    Then the books reconcile

  @rule.event.durable @rule.start.without-redis @rule.event.never-trimmed
  Scenario: Events that Redis missed outlive a crash of ledger
    They are more than one batch, and no later booking comes to push them out.

    When Redis is stopped
    And 537 payments are sent straight to ledger
    And ledger is killed
    And ledger is brought back
    And everything is brought back
    And the running consumers catch up
    Then the number of entries removed is 0
    And the books reconcile

  @rule.event.durable @rule.key.durable @rule.consumer.once @rule.consumer.acknowledge
  Scenario: A crash between two writes leaves no work half done
    Ledger and the consumers are each killed at the first write of every transaction, and cut off
    at every further one. So whatever takes two commits is broken between them.

    When a payment's work is held up at each table in turn, and broken there
    Then the books reconcile

  @rule.consumer.pending @rule.consumer.acknowledge
  Scenario: A consumer that dies holding an event applies it after its restart
    When both consumers are killed while Postgres holds up their writes of 120 events
    And everything is brought back
    Then the books reconcile

  @rule.consumer.pending
  Scenario: A consumer that is asked to stop keeps the events that it holds
    When both consumers are stopped while Postgres holds up their writes of 5 events
    And everything is brought back
    Then the books reconcile

  @rule.consumer.never-gives-up @rule.consumer.pending @rule.outage.no-leak
  Scenario: A consumer whose database connection breaks keeps the event
    When each consumer's write of an event is cut off 21 times, or for 20 s
    And the running consumers catch up
    Then the number of entries set aside is 0
    And the books reconcile
