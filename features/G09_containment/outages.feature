@G9 @resilience
Feature: Outages
  An operator wants a missing part to break only what needs it, quickly, and only while it is away.
  The usual calls are: payments, foreign payments, accounts, history, rates, insights and
  notifications. Those that a scenario does not mention may succeed or get 503 or 504.

  Background:
    Given a funded account

  Scenario Outline: With <check> <fault> no payment gets through, and reads go on
    When the usual calls are made while <check> is <fault>
    Then payments and foreign payments get <status> within 3 s
    And accounts, history, rates, insights and notifications succeed
    And once it is back, all calls succeed within 10 s, unaided
    And no payment that failed is booked
    And the books reconcile

    Examples:
      | check     | fault   | status     |
      | sanctions | stopped | 503 or 504 |
      | sanctions | frozen  | 504        |
      | risk      | stopped | 503 or 504 |
      | risk      | frozen  | 504        |

  Scenario: Sanctions and risk are given their 2 s
    When a payment is held up for 1.2 s at sanctions, and then as long at risk
    Then it is booked
    And the books reconcile

  Scenario Outline: With <service> <fault> only <failing> fail
    When the usual calls are made while <service> is <fault>
    Then <failing> get 503 or 504 within 6 s
    And all other calls succeed
    And once it is back, all calls succeed within 10 s, unaided
    And the books reconcile

    Examples:
      | service  | fault   | failing                    |
      | fx       | stopped | rates and foreign payments |
      | fx       | frozen  | rates and foreign payments |
      | insights | stopped | insights                   |
      | insights | frozen  | insights                   |
      | notifier | stopped | notifications              |
      | notifier | frozen  | notifications              |

  Scenario Outline: With <part> <fault> callers are told so
    When the usual calls are made while <part> is <fault>
    Then payments, foreign payments, accounts and history get 503 or 504 within 6 s
    And once it is back, all calls succeed within 10 s, unaided
    And the books reconcile

    Examples:
      | part     | fault   |
      | ledger   | stopped |
      | ledger   | frozen  |
      | Postgres | stopped |
      | Postgres | frozen  |

  Scenario Outline: With Redis <fault> bookings go on
    When the usual calls are made while Redis is <fault>
    Then payments, foreign payments, accounts, history and rates succeed
    And 3 more payments take less than 400 ms longer than usual
    And once it is back, all calls succeed within 10 s, unaided
    And the books reconcile

    Examples:
      | fault   |
      | stopped |
      | frozen  |

  Scenario Outline: With the gateway <fault> the services behind it go on
    When gateway is <fault>
    Then a payment sent straight to ledger is booked and reaches both consumers
    And once it is back, all calls succeed within 10 s, unaided
    And the books reconcile

    Examples:
      | fault   |
      | stopped |
      | frozen  |
