@G1 @contract
Feature: Accounts
  A customer wants to open an account and to find it again.

  Scenario: A new account is empty and reads back the same
    When an account is opened in each of EUR, USD and GBP
    Then each has the name and currency given, and the balance 0
    And each reads back the same, by its id in either letter case

  Scenario: An account needs a holder name and a currency, and nothing else
    When these accounts are opened
      | holder_name      | currency | balance_minor | answer                   |
      | "x"              |          |               | 201                      |
      | 200 times "😀"   |          |               | 201                      |
      | ""               |          |               | 422 naming holder_name   |
      | 201 times "x"    |          |               | 422 naming holder_name   |
      | "Ada\u0000"      |          |               | 422 naming holder_name   |
      | "Ada\n"          |          |               | 422 naming holder_name   |
      | 7                |          |               | 422 naming holder_name   |
      | absent           |          |               | 422 naming holder_name   |
      |                  | "CHF"    |               | 422 naming currency      |
      |                  | "eur"    |               | 422 naming currency      |
      |                  | null     |               | 422 naming currency      |
      |                  | absent   |               | 422 naming currency      |
      |                  |          | 100           | 422 naming balance_minor |
    Then each gets its answer
    And each has the name and currency given, and the balance 0

  Scenario: holder_name is stored and returned as given
    When these accounts are opened
      | holder_name                     | answer |
      | "  Two  Spaces  "               | 201    |
      | "<b>Tom & \"Jerry\"</b>"        | 201    |
      | "O'Brien'); -- 100% \\ %s _"    | 201    |
      | "Caf\u00e9 Cafe\u0301 \ufb01 ß" | 201    |
      | "東京 \ud83d\ude00"             | 201    |
      | "007"                           | 201    |
    Then each gets its answer
    And each has the name and currency given, and the balance 0
    And each reads back the same, by its id in either letter case

  Scenario: The list of accounts neither skips nor repeats
    When all accounts are listed, while more are opened between the pages
    Then the list has every account that was there at the start, once

  Scenario: What does not exist is not found
    When these calls are made
      | method | path                                 | answer        |
      | GET    | /api/accounts/$unknown               | 404 not_found |
      | GET    | /api/accounts/$unknown/transactions  | 404 not_found |
      | GET    | /api/accounts/$unknown/insights      | 404 not_found |
      | GET    | /api/accounts/$unknown/notifications | 404 not_found |
      | GET    | /api/transactions/$unknown           | 404 not_found |
      | GET    | /api/accounts/12                     | 404 not_found |
      | GET    | /api/accounts/12/transactions        | 404 not_found |
      | GET    | /api/accounts/12/insights            | 404 not_found |
      | GET    | /api/accounts/12/notifications       | 404 not_found |
      | GET    | /api/transactions/12                 | 404 not_found |
    Then each gets its answer
