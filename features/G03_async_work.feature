@G3 @contract
Feature: Async work, two consumer groups
  A customer wants a payment answered at once, and everything that follows from it done once.

  Background:
    Given a funded account

  Scenario: Each booking reaches the stream, and no refusal does
    When these payments are sent
      | kind         | amount_minor | currency | category_id | answer            |
      | "purchase"   | 1250         | "USD"    |             | 201               |
      | "purchase"   | 5000001      |          |             | 403 risk_declined |
      | "purchase"   | 1250         |          | 13          | 404 not_found     |
      | "withdrawal" | 500          |          | absent      | 201               |
    Then each gets its answer
    And the books reconcile

  Scenario: Bookings that commit out of order all reach the stream
    Given 3 funded accounts
    When 160 payments, every other one with a key, are made 16 at a time
    Then the books reconcile

  Scenario: A booking does not wait for a consumer
    When insights and notifier are frozen while 5 payments are made
    Then the payments took less than 250 ms longer than usual
    And the books reconcile once everything is back

  Scenario Outline: While <consumer> is stopped its backlog grows alone, then drains once
    When <consumer> is stopped while 20 payments are made
    Then the backlog of <consumer> is at least 20, and that of <other> drains
    And the books reconcile once everything is back
    And the seed's probe account has the right insights and notifications

    Examples:
      | consumer | other    |
      | insights | notifier |
      | notifier | insights |

  @slow
  Scenario: A missing group is created from the start of the stream
    When both consumers are stopped and their groups deleted while 5 payments are made
    Then the consumers, once back, work through the whole stream
    And the books reconcile

  @slow
  Scenario: Bookings from before a consumer's first start are applied once
    When a second stack takes 5 payments before its consumers have ever run
    Then its books reconcile once they have started
