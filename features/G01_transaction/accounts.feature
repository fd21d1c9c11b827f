@G1 @contract
Feature: Accounts
  A customer wants to open an account and to find it again.

  @rule.read.account @rule.field.uuid @rule.answer.model
  Scenario: A new account is empty and reads back the same
    When these new accounts are sent to gateway and ledger
      | holder_name | currency | answer | balance_minor |
      | "Ada"       | "EUR"    | 201    | 0             |
      | "Ada"       | "USD"    | 201    | 0             |
      | "Ada"       | "GBP"    | 201    | 0             |
    Then each gets its answer
    And each has the fields that were sent
    And each reads back the same, by its id in either letter case

  @rule.field.required @rule.field.closed @rule.field.words @rule.field.name-length
  @rule.field.name-characters @rule.request.every-service
  Scenario: An account needs a holder name and a currency, and nothing else
    When these new accounts are sent to gateway and ledger
      | holder_name    | currency      | balance_minor | id         | answer                              |
      | "x"            |               |               |            | 201                                 |
      | 200 times "😀" |               |               |            | 201                                 |
      | ""             |               |               |            | 422 naming holder_name              |
      | 201 times "x"  |               |               |            | 422 naming holder_name              |
      | "Ada\u0000"    |               |               |            | 422 naming holder_name              |
      | "Ada\n"        |               |               |            | 422 naming holder_name              |
      | "Ada\u007f"    |               |               |            | 422 naming holder_name              |
      | "Ada\u009f"    |               |               |            | 422 naming holder_name              |
      | 7              |               |               |            | 422 naming holder_name              |
      | null           |               |               |            | 422 naming holder_name              |
      | absent         |               |               |            | 422 naming holder_name              |
      |                | "CHF"         |               |            | 422 naming currency                 |
      |                | "eur"         |               |            | 422 naming currency                 |
      |                | "EUR\n"       |               |            | 422 naming currency                 |
      |                | "constructor" |               |            | 422 naming currency                 |
      |                | null          |               |            | 422 naming currency                 |
      |                | absent        |               |            | 422 naming currency                 |
      |                |               | 100           |            | 422 naming balance_minor            |
      |                |               |               | "$unknown" | 422 naming id                       |
      | ""             | "CHF"         |               |            | 422 naming holder_name and currency |
    Then each gets its answer
    And each has the fields that were sent

  @rule.field.name-kept
  Scenario: holder_name is stored and returned as given
    When these new accounts are sent
      | holder_name                      | answer |
      | "  Two  Spaces  "                | 201    |
      | " "                              | 201    |
      | "<b>Tom & \"Jerry\"</b>"         | 201    |
      | "O'Brien'); -- 100% \\ %s _"     | 201    |
      | "Caf\u00e9 Cafe\u0301 \ufb01 ß"  | 201    |
      | "東京 \ud83d\ude00"              | 201    |
      | "\ufeff\ufffd\u200d\udbff\udfff" | 201    |
      | "\\u0000 a+b%20c $1 $& {0}"      | 201    |
      | "007"                            | 201    |
    Then each gets its answer
    And each has the fields that were sent
    And each reads back the same, by its id in either letter case

  @rule.list.complete @rule.list.full-pages
  Scenario: The list of accounts neither skips nor repeats
    When the accounts are read in pages of 100, while more arrive
    Then the pages hold every account that was there at the start, once

  @rule.list.complete
  Scenario: Accounts that were opened together are each listed once
    Given 62 accounts with 0 EUR cents
    And half of them were opened at one instant, and half a microsecond apart
    When the accounts are read in pages of 30
    Then the pages hold every account that was there at the start, once

  @rule.field.created-at
  Scenario: A new account or booking is dated by the clock, in any time zone
    Given a funded account
    When these new accounts are sent
      | currency | answer |
      | "EUR"    | 201    |
    And these payments are sent
      | Idempotency-Key | answer       |
      | "k"             | 201          |
      | "k"             | 201 as row 1 |
    And these calls are made
      | method | path                           | answer |
      | GET    | /api/accounts/$id              | 200    |
      | GET    | /api/accounts/$id/transactions | 200    |
      | GET    | /api/transactions/$booking     | 200    |
    Then each gets its answer
    And each created_at is within 60 s of Postgres's clock
    And the books reconcile

  @rule.request.unknown-id @rule.consumer.accounts @rule.field.uuid
  Scenario: What does not exist is not found
    Given a funded account
    When these calls are made to every service that takes them
      | method | path                                               | answer        |
      | GET    | /api/accounts/$unknown                             | 404 not_found |
      | GET    | /api/accounts/$unknown/transactions                | 404 not_found |
      | GET    | /api/accounts/$unknown/insights                    | 404 not_found |
      | GET    | /api/accounts/$unknown/notifications               | 404 not_found |
      | GET    | /api/transactions/$unknown                         | 404 not_found |
      | GET    | /api/accounts/12                                   | 404 not_found |
      | GET    | /api/accounts/12/transactions                      | 404 not_found |
      | GET    | /api/accounts/12/insights                          | 404 not_found |
      | GET    | /api/accounts/12/notifications                     | 404 not_found |
      | GET    | /api/transactions/12                               | 404 not_found |
      | GET    | /api/accounts/$id_without_hyphens                  | 404 not_found |
      | GET    | /api/accounts/$id_without_hyphens/transactions     | 404 not_found |
      | GET    | /api/accounts/$id_without_hyphens/insights         | 404 not_found |
      | GET    | /api/accounts/$id_without_hyphens/notifications    | 404 not_found |
      | GET    | /api/transactions/$booking_without_hyphens         | 404 not_found |
      | GET    | /api/accounts/${id}0                               | 404 not_found |
      | GET    | /api/accounts/$id%20                               | 404 not_found |
      | GET    | /api/accounts/$id%0A/insights                      | 404 not_found |
      | GET    | /api/accounts/$id%3Flimit=1                        | 404 not_found |
      | GET    | /api/accounts/00000000-0000-0000-0000-000000000000 | 404 not_found |
      | GET    | /api/accounts/gggggggg-0000-4000-8000-000000000000 | 404 not_found |
      | GET    | /api/accounts/$booking                             | 404 not_found |
      | GET    | /api/transactions/$id                              | 404 not_found |
    Then each gets its answer
