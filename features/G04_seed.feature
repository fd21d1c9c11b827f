@G4 @seed
Feature: Seed data integrity
  A learner wants enough data for bottlenecks to show, and the same data as the next learner.

  Scenario: The stores are as the contract says
    Then Postgres is 15 or later, with pg_stat_statements and the contract's columns
    And Redis is 7 or later, with its append-only file on
    And only the history index starts with account_id or seq

  Scenario: The seed is large and skewed
    Then the manifest counts at least 1000 accounts and 200000 transactions
    And the busiest tenth of the accounts holds at least 25% of the transactions
    And the probe account has 100 to 200 seeded transactions

  Scenario: The rows agree with the manifest
    Then the seeded rows have the manifest's counts and totals
    And the manifest's sample ids are seeded rows that the API returns

  Scenario: The seeded rows obey the money rules
    Then every seeded transaction is a valid booking, converted at the table's rate
    And each seeded account's bookings count up from 1 and add up to its balance, never below 0

  Scenario: The reference data is complete
    Then there are 12 categories, numbered from 1, and 8 watchlists
    And there are 6 rates, each between 0.5 and 2, of 2 to 6 decimal places ending in an odd digit

  Scenario: The same SEED gives the same data
    When a scratch database is seeded with the same SEED, within 60 s
    Then the seed prints and stores an identical manifest, and the rows are identical
    And it created only the contract's tables, and published no event

  @slow
  Scenario: Another SEED gives other data
    When scratch databases are seeded with the SEEDs "alpha 1" and "beta 1", within 60 s each
    Then each manifest has its SEED, and the two differ in digest and in rows
