@G9 @resilience @rule.outage.answer @rule.outage.recovery @rule.outage.broken-link
Feature: Faults that nobody chose
  An operator wants the money right whatever goes wrong together, and again and again.
  Up to three faults strike at once: a part is killed, stopped or frozen, a store loses its
  connections, or a link breaks. The fuzzing seed draws the schedule, and one that fails is shrunk.

  Background:
    Given a funded account

  Scenario: A short schedule of faults loses and doubles nothing
    Given a proxy on every link from ledger
    When 14 faults of up to 0.4 s strike under 30 requests a second
    Then each request got its usual answer, 503 or 504, and all was right 10 s after the last fault

  @slow
  Scenario: A long schedule of faults loses and doubles nothing
    Given a proxy on every link from gateway, ledger, fx, insights and notifier
    When 100 faults of up to 3 s strike under 30 requests a second
    Then each request got its usual answer, 503 or 504, and all was right 10 s after the last fault
