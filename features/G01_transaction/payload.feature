@G1 @contract
Feature: The transaction payload
  A caller wants a payment to be taken exactly as written, or refused with the bad field named.
  Values in the tables are JSON. An empty cell is as in a purchase of 12.50 in category 1.

  Background:
    Given a funded account

  Scenario: account_id is a hyphenated UUID in either letter case
    When these payments are sent
      | account_id                             | answer                |
      | "$id"                                  | 201                   |
      | "$upper_case_id"                       | 201                   |
      | "$id_without_hyphens"                  | 422 naming account_id |
      | "{$id}"                                | 422 naming account_id |
      | "urn:uuid:$id"                         | 422 naming account_id |
      | "$id "                                 | 422 naming account_id |
      | "$id\n"                                | 422 naming account_id |
      | "1-1-1-1-1"                            | 422 naming account_id |
      | "gggggggg-0000-4000-8000-000000000000" | 422 naming account_id |
      | ""                                     | 422 naming account_id |
      | 7                                      | 422 naming account_id |
      | null                                   | 422 naming account_id |
    Then each gets its answer
    And the books reconcile

  Scenario: kind is one of three words
    When these payments are sent
      | kind         | answer          |
      | "deposit"    | 201             |
      | "withdrawal" | 201             |
      | "purchase"   | 201             |
      | "refund"     | 422 naming kind |
      | "Deposit"    | 422 naming kind |
      | " deposit"   | 422 naming kind |
      | ""           | 422 naming kind |
      | ["deposit"]  | 422 naming kind |
      | 0            | 422 naming kind |
      | null         | 422 naming kind |
    Then each gets its answer
    And the books reconcile

  Scenario: amount_minor runs from 1 to a trillion
    When these payments are sent
      | kind       | amount_minor         | answer                  |
      | "deposit"  | 1                    | 201                     |
      | "deposit"  | 4294967297           | 201                     |
      | "deposit"  | 1000000000000        | 201                     |
      | "deposit"  | 1000000000001        | 422 naming amount_minor |
      | "deposit"  | 18446744073709551617 | 422 naming amount_minor |
      | "deposit"  | 0                    | 422 naming amount_minor |
      | "deposit"  | -1                   | 422 naming amount_minor |
      | "purchase" | 1                    | 201                     |
      | "purchase" | 0                    | 422 naming amount_minor |
      | "purchase" | -1                   | 422 naming amount_minor |
    Then each gets its answer
    And the books reconcile

  Scenario: amount_minor is an integer, not something like one
    When these payments are sent
      | amount_minor | answer                  |
      | 5            | 201                     |
      | "5"          | 422 naming amount_minor |
      | true         | 422 naming amount_minor |
      | 5.5          | 422 naming amount_minor |
      | [5]          | 422 naming amount_minor |
      | null         | 422 naming amount_minor |
    Then each gets its answer
    And the books reconcile

  Scenario: currency is one of three codes
    When these payments are sent
      | currency | answer              |
      | "EUR"    | 201                 |
      | "USD"    | 201                 |
      | "GBP"    | 201                 |
      | "CHF"    | 422 naming currency |
      | "eur"    | 422 naming currency |
      | "EUR "   | 422 naming currency |
      | ""       | 422 naming currency |
      | 0        | 422 naming currency |
      | null     | 422 naming currency |
    Then each gets its answer
    And the books reconcile

  Scenario: merchant_name has 1 to 200 code points
    When these payments are sent
      | merchant_name       | answer                   |
      | "x"                 | 201                      |
      | 200 times "x"       | 201                      |
      | 200 times "é"       | 201                      |
      | 200 times "😀"      | 201                      |
      | ""                  | 422 naming merchant_name |
      | 201 times "x"       | 422 naming merchant_name |
      | 101 times "e\u0301" | 422 naming merchant_name |
      | 7                   | 422 naming merchant_name |
      | null                | 422 naming merchant_name |
    Then each gets its answer
    And the books reconcile

  Scenario: merchant_name has no control character
    When these payments are sent
      | merchant_name      | answer                   |
      | "a ~\u00a0b"       | 201                      |
      | "a\u200d\u2028b"   | 201                      |
      | "a\u0000b"         | 422 naming merchant_name |
      | "a\tb"             | 422 naming merchant_name |
      | "ab\n"             | 422 naming merchant_name |
      | "a\u001fb"         | 422 naming merchant_name |
      | "a\u007fb"         | 422 naming merchant_name |
      | "a\u0080b"         | 422 naming merchant_name |
      | "a\u009fb"         | 422 naming merchant_name |
    Then each gets its answer
    And the books reconcile

  Scenario: merchant_name is stored and returned as given
    When these payments are sent
      | merchant_name                   | answer |
      | "  Two  Spaces  "               | 201    |
      | " "                             | 201    |
      | "<b>Tom & \"Jerry\"</b>"        | 201    |
      | "O'Brien'); -- 100% \\ %s _"    | 201    |
      | "Caf\u00e9 Cafe\u0301 \ufb01 ß" | 201    |
      | "東京 \ud83d\ude00"             | 201    |
      | "007"                           | 201    |
      | "null"                          | 201    |
    Then each gets its answer
    And the books reconcile

  Scenario: category_id is optional and a smallint
    When these payments are sent
      | category_id | answer                 |
      | 1           | 201                    |
      | 12          | 201                    |
      | null        | 201                    |
      | absent      | 201                    |
      | 32767       | 404 not_found          |
      | 32768       | 422 naming category_id |
      | 65537       | 422 naming category_id |
      | 0           | 422 naming category_id |
      | -1          | 422 naming category_id |
      | "1"         | 422 naming category_id |
      | true        | 422 naming category_id |
      | 1.5         | 422 naming category_id |
    Then each gets its answer
    And the books reconcile

  Scenario: Every other key is required
    When these payments are sent
      | account_id | kind   | amount_minor | currency | merchant_name | answer                   |
      | absent     |        |              |          |               | 422 naming account_id    |
      |            | absent |              |          |               | 422 naming kind          |
      |            |        | absent       |          |               | 422 naming amount_minor  |
      |            |        |              | absent   |               | 422 naming currency      |
      |            |        |              |          | absent        | 422 naming merchant_name |
    Then each gets its answer
    And the books reconcile

  Scenario: No further key is allowed
    When these payments are sent
      | note   | seq | currency | Currency | answer              |
      | "lent" |     |          |          | 422 naming note     |
      | null   |     |          |          | 422 naming note     |
      |        | 1   |          |          | 422 naming seq      |
      |        |     | absent   | "EUR"    | 422 naming Currency |
    Then each gets its answer
    And the books reconcile

  Scenario: Each bad field is named
    When these payments are sent
      | kind     | amount_minor | currency | answer                                        |
      | "refund" | 0            | "CHF"    | 422 naming kind and amount_minor and currency |
      | absent   | "5"          |          | 422 naming kind and amount_minor              |
    Then each gets its answer
    And the books reconcile
