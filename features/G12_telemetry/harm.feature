@G12 @needs.any
Feature: Telemetry does no harm
  A customer wants neither to show up in a dashboard nor to wait for one.

  @privacy @rule.telemetry.names-private @rule.telemetry.passwords
  Scenario: Names and passwords are in no signal
    When a customer opens an account, pays, is refused and reads it all back
    Then the number of places that show the holder's name is 0
    And the number of places that show the merchant's name is 0
    And the number of places that show a store's password is 0

  @resilient @timing @rule.telemetry.off-path
  Scenario: Payments do not wait for a frozen receiver
    Given a funded account
    When 6 payments are made while the receiver is frozen
    Then the rise of the slowest payment is under 400 ms
    And the number of signals that stay away afterwards is 0

  @resilient @timing @rule.telemetry.off-path @rule.telemetry.resumes
  Scenario: Payments do not miss a receiver that is gone
    Given a funded account
    When 6 payments are made while the receiver is gone
    Then the rise of the slowest payment is under 400 ms
    And the number of signals that stay away afterwards is 0
