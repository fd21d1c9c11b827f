@G9 @resilience
Feature: Lost, repeated and unreadable messages
  A customer wants the money right even when the network and the stream misbehave.

  Background:
    Given a funded account

  Scenario: A payment whose reply was lost is settled by its key
    When a proxy loses the reply to a payment, and the payment is repeated with its key
    Then the repeat returns the booking that was already committed
    And the books reconcile

  Scenario: An event that arrives twice is applied once
    When the events of 3 payments are put on the stream again, in reverse order
    Then the books reconcile

  Scenario: An event that arrives again after a restart is applied once
    When the events of 3 payments are put on the stream again after both consumers were killed
    Then the books reconcile

  Scenario: An event that overtakes an earlier one does not hide it
    Each is indented, has keys that no consumer knows, and gives its time with another offset.

    When the groups get the events of 3 payments in reverse order, spelt as another ledger might
    Then no entry is moved to ledgerline:dead
    And the books reconcile

  Scenario: An unreadable entry is set aside, and the consumers go on
    When these entries are put on the stream, and a payment is made after them
      | field | content                   |
      | event | not JSON                  |
      | event | null                      |
      | event | {}                        |
      | event | {"booking": {"id": "12"}} |
      | event | \xff is not UTF-8         |
      | other | no event at all           |
    Then the books reconcile
    And each consumer has copied each of them to ledgerline:dead
