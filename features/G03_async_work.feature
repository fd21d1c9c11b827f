@G3 @contract
Feature: Async work, two consumer groups
  A customer wants a payment answered at once, and everything that follows from it done once.

  Background:
    Given 2 funded accounts

  @rule.event.published @rule.event.nothing-else @rule.event.current @rule.service.environment
  Scenario: Each booking reaches the stream, and no refusal does
    When these payments are sent
      | kind         | amount_minor | currency | category_id | answer            |
      | "purchase"   | 1250         | "USD"    |             | 201               |
      | "purchase"   | 5000001      |          |             | 403 risk_declined |
      | "purchase"   | 1250         |          | 13          | 404 not_found     |
      | "withdrawal" | 500          |          | absent      | 201               |
    Then each gets its answer
    And the books reconcile

  @rule.event.published
  Scenario: Bookings that commit out of order all reach the stream
    When one booking is held at its commit while a later one commits and is being published
    Then the books reconcile

  @rule.event.never-trimmed
  Scenario: The stream is never trimmed, however high the cap
    Given a watch on the commands that Redis gets
    When 110 payments are sent straight to ledger
    And the running consumers catch up
    Then the number of commands that cap, trim or expire the stream is 0
    And the number of entries removed is 0

  @rule.event.never-trimmed
  Scenario: Nor is the stream trimmed when a service starts
    A job that trims every hour most often runs first at the start.

    Given a watch on the commands that Redis gets
    When ledger, insights and notifier are killed
    And everything is brought back
    Then all calls succeed again within 10 s
    And the books reconcile
    And the number of commands that cap, trim or expire the stream is 0

  @timing @rule.event.async
  Scenario: A booking does not wait for a consumer
    Given the usual time of a payment
    When insights and notifier are frozen
    And 5 payments are timed
    And everything is brought back
    Then the delay of a payment is under 250 ms
    And the books reconcile

  @timing @rule.consumer.rate
  Scenario: A consumer handles 50 events a second
    At that rate 200 events take 4 s. One more is allowed.

    When each consumer meets a backlog of 200 events
    Then the time that the slower one takes is under 5 s

  @timing @rule.consumer.pickup
  Scenario: An idle consumer takes up a new entry at once
    When the idle consumers are given 5 entries, one at a time
    Then the wait for the slower one is at most 250 ms

  @rule.consumer.group @rule.consumer.once @rule.insights.seeded
  Scenario Outline: While <consumer> is stopped its backlog grows alone, then drains once
    When <consumer> is stopped
    And 20 payments are made
    And the running consumers catch up
    And everything is brought back
    Then the backlog of <consumer> is at least 20
    And the backlog of <other> is 0
    And the books reconcile
    And the seed's probe account has the right insights and notifications

    Examples:
      | consumer | other    |
      | insights | notifier |
      | notifier | insights |

  @rule.consumer.group
  Scenario: A running consumer whose group is gone creates it again
    When Redis comes back without the groups, and with 5 events that they have not read
    Then the books reconcile

  @rule.consumer.group
  Scenario: A consumer creates its group even before there is a stream
    When the consumers start while the stream is moved away
    Then the books reconcile

  @slow @rule.consumer.group
  Scenario: A missing group is created from the start of the stream
    When insights and notifier are stopped
    And their groups are deleted
    And 5 payments are made
    And everything is brought back
    Then the books reconcile

  @slow @rule.consumer.group @rule.insights.seeded
  Scenario: Bookings from before a consumer's first start are applied once
    When a second stack takes 5 payments before its consumers first start
    Then its books reconcile
