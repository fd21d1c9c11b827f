@G9 @resilience
Feature: Lost, repeated and unreadable messages
  A customer wants the money right even when the network and the stream misbehave.

  Background:
    Given a funded account

  @rule.key.settles
  Scenario: A payment whose reply was lost is settled by its key
    When a link drops the gateway's reply to a payment, which is then repeated with its key
    Then it gets 201
    And the books reconcile

  @rule.consumer.once
  Scenario: An event that arrives twice is applied once
    When 3 payments are made
    And the running consumers catch up
    And the events are put on the stream again, in reverse order
    Then the books reconcile

  @rule.consumer.once
  Scenario: An event that arrives again after a restart is applied once
    When 3 payments are made
    And the running consumers catch up
    And insights and notifier are killed
    And the events are put on the stream again, in reverse order
    And everything is brought back
    Then the books reconcile

  @rule.consumer.any-order @rule.consumer.once
  Scenario: An event that overtakes an earlier one does not hide it
    Each is indented, has keys that no consumer knows, and gives its time with another offset.

    When the groups get the events of 3 payments twice each, in reverse order, spelt as another ledger might
    And the running consumers catch up
    Then the number of entries set aside is 0
    And the books reconcile

  @rule.consumer.dead-letter @rule.consumer.goes-on @rule.event.never-trimmed @rule.field.no-coercion
  Scenario: An unreadable entry is set aside, and the consumers go on
    When these entries are put on the stream, 20 times each
      | field | content                   |
      | event | not JSON                  |
      | event | null                      |
      | event | {}                        |
      | event | {"booking": {"id": "12"}} |
      | event | \xff is not UTF-8         |
      | event | $integers_as_strings      |
      | event | $integers_with_a_half     |
      | event | $strings_as_numbers       |
      | other | no event at all           |
    And 2 payments are made
    And the running consumers catch up
    Then the number of entries removed is 0
    And the books reconcile
    And each consumer has copied each unreadable entry to ledgerline:dead
