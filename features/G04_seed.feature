@G4 @seed
Feature: Seed data integrity
  A learner wants enough data for bottlenecks to show, and the same data as the next learner.

  @rule.store.postgres @rule.store.redis @rule.sql.columns @rule.sql.history-index
  Scenario: The stores are as the contract says
    When the stores are surveyed
    Then the version of Postgres is at least 15
    And the number of extensions called pg_stat_statements is 1
    And the number of the contract's columns that are missing or of another type is 0
    And the number of indexes but transactions_history that start with account_id or seq is 0
    And the version of Redis is at least 7
    And the aof_enabled of Redis is 1

  @rule.seed.size @rule.seed.skew @rule.seed.probe
  Scenario: The seed is large and skewed
    When the seeded rows are surveyed
    Then the number of seeded accounts is at least 1000
    And the number of seeded transactions is at least 200000
    And the share of them that the busiest tenth of the accounts holds is at least 25 %
    And the number of seeded transactions of the probe account is from 100 to 200

  @rule.seed.manifest
  Scenario: The rows agree with the manifest
    When the seeded rows are surveyed
    Then the number of the manifest's counts and totals that the rows do not bear out is 0
    And the number of the manifest's sample ids that are not of seeded rows in the API is 0

  @rule.seed.valid-rows @rule.sql.last-seq
  Scenario: The seeded rows obey the money rules
    When the seeded rows are surveyed
    Then the number of seeded transactions that are invalid or wrongly converted is 0
    And the number of seeded accounts whose seqs, last_seq or running balance are wrong is 0
    And the number of seeded accounts, categories and watchlist names that are invalid is 0

  @rule.seed.categories @rule.seed.watchlists @rule.seed.rates
  Scenario: The reference data is complete
    When the seeded rows are surveyed
    Then the number of categories is 12
    And the number of categories with the ids 1 to 12 is 12
    And the number of watchlists with an ASCII name of their own, of several words is 8
    And the number of rates is 6
    And the number of currency pairs with a rate between 0.5 and 2 is 6
    And the number of rates of 2 to 6 decimal places that end in an odd digit is 6

  @rule.seed.repeatable @rule.seed.command @rule.seed.prints @rule.seed.tables @rule.seed.no-events
  Scenario: The same SEED gives the same data
    When a scratch database is seeded with the same SEED, within 60 s
    And the seedings are compared with the stack's own
    Then the number of different manifests is 1
    And the number of different sets of rows is 1
    And the number of manifests that were not printed as JSON from the start of a line is 0
    And the number of tables made beyond the contract's is 0
    And the number of events published is 0

  @slow @rule.seed.varies
  Scenario: Another SEED gives other data
    When a scratch database is seeded with the SEED "alpha 1", within 60 s
    And a scratch database is seeded with the SEED "beta 1", within 60 s
    And the seedings are compared with the stack's own
    Then the number of different digests is 3
    And the number of different sets of transactions is 3
    And the number of manifests that do not hold their SEED is 0
