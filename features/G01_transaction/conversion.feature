@G1 @contract
Feature: Currency conversion
  A customer who pays in another currency wants the published rate, exact to the cent.

  Scenario: The rates are those in the database, as decimal strings
    When the rates are read
    Then they equal the table fx_rates
    And Redis holds the same under ledgerline:fx:rates

  Scenario: Every kind converts between every pair of currencies
    Given a funded account in each currency
    When each makes a deposit, a withdrawal and a purchase in each other currency
    Then the books reconcile

  Scenario: An exact half rounds to the even cent
    Given a funded account in each currency
    When each pays in and out amounts that convert to an exact half, above odd and even cents
    Then the books reconcile

  Scenario: Conversion is decimal, not binary
    Given a funded account in each currency
    When each is paid amounts that binary floating point would convert wrongly
    Then the books reconcile

  Scenario: Funds are judged after conversion
    When accounts that hold just the converted amount, or a cent less, pay in another currency
    Then each gets its answer
    And the books reconcile
