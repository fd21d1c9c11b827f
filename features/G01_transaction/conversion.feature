@G1 @contract
Feature: Currency conversion
  A customer who pays in another currency wants the published rate, exact to the cent.
  The amounts follow from the rates that the seed made.

  @rule.read.rates @rule.fx.cache
  Scenario: The rates are those in the database, as decimal strings
    When these calls are made to every service that takes them
      | method | path       | answer | items |
      | GET    | /api/rates | 200    | 6     |
    And the stores are surveyed
    Then each gets its answer
    And each lists the rows of the table fx_rates
    And the number of rates in ledgerline:fx:rates that are as in fx_rates is 6

  @rule.convert.rate
  Scenario: Every kind converts between every pair of currencies
    When these payments are made in every pair of currencies
      | kind         | amount_minor | answer |
      | "deposit"    | 123456789    | 201    |
      | "withdrawal" | 1            | 201    |
      | "purchase"   | 9999         | 201    |
    Then each gets its answer
    And the books reconcile

  @rule.convert.half-even
  Scenario: An exact half rounds to the even cent
    When these payments are made in every pair of currencies
      | kind       | amount_minor | converts to             | rounded | answer |
      | "deposit"  | smallest     | an even cent and a half | down    | 201    |
      | "deposit"  | smallest     | an odd cent and a half  | up      | 201    |
      | "purchase" | smallest     | an even cent and a half | down    | 201    |
      | "purchase" | smallest     | an odd cent and a half  | up      | 201    |
    Then each gets its answer
    And the books reconcile

  @rule.convert.decimal
  Scenario: Conversion is decimal, not binary
    The largest amounts need 19 digits, and a product that is rounded twice goes the wrong way.

    When these payments are made in every pair of currencies
      | kind      | amount_minor  | converts to                              | rounded | answer |
      | "deposit" | smallest      | a half that binary floating point misses | to even | 201    |
      | "deposit" | largest       | an odd cent and just under a half        | down    | 201    |
      | "deposit" | largest       | an even cent and just over a half        | up      | 201    |
      | "deposit" | largest       | an even cent and a half                  | down    | 201    |
      | "deposit" | 1000000000000 |                                          |         | 201    |
    Then each gets its answer
    And the books reconcile

  @rule.convert.funds
  Scenario: Funds are judged after conversion
    When these payments are made in every pair of currencies
      | kind       | amount_minor | funds                | answer                 |
      | "purchase" | 10001        | a cent less          | 409 insufficient_funds |
      | "purchase" | 10001        | the converted amount | 201                    |
    Then each gets its answer
    And the books reconcile
