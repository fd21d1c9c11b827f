@G9 @resilience
Feature: Crashes
  A customer who was told 201 wants that payment kept, once, whatever dies afterwards.

  Background:
    Given 4 funded accounts

  Scenario Outline: Killing <part> under load loses and doubles nothing
    When <part> is killed and started again under 60 payments a second
    Then every payment got <answers>
    And repeating each key that was booked returns its booking
    And the books reconcile

    Examples:
      | part     | answers           |
      | ledger   | 201 or 503 or 504 |
      | insights | 201               |
      | notifier | 201               |
      | Postgres | 201 or 503 or 504 |

  @slow
  Scenario: A hundred kills under load lose and double nothing
    When the services and Postgres are killed in turn, 104 times, under 60 payments a second
    Then repeating each key that was booked returns its booking
    And the books reconcile

  Scenario: Events that Redis missed outlive a crash of ledger
    When 5 payments are made without Redis, and ledger is killed before Redis is back
    Then the books reconcile once everything is back

  Scenario: A consumer that dies holding an event applies it after its restart
    When both consumers are killed while their writes of 5 events are held up in Postgres
    Then the books reconcile once everything is back

  Scenario: A consumer whose database connection breaks keeps the event
    When both consumers lose their connections while their writes of 5 events are held up in Postgres
    Then the books reconcile once everything is back
