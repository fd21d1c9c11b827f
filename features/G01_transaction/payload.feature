@G1 @contract @rule.request.every-service
Feature: The transaction payload
  A caller wants a payment to be taken exactly as written, or refused with the bad field named.
  The gateway, risk and ledger each take payments. Values in the tables are JSON, and an empty cell
  is as in a purchase of 12.50 in category 1.

  Background:
    Given a funded account

  @rule.field.uuid
  Scenario: account_id is a hyphenated UUID in either letter case
    When these payments are sent to every service that takes them
      | account_id                             | answer                |
      | "$id"                                  | accepted              |
      | "$id_in_upper_case"                    | accepted              |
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
      | "$id_less_its_end"                     | 422 naming account_id |
      | ["$id"]                                | 422 naming account_id |
    Then each gets its answer
    And the books reconcile

  @rule.field.words
  Scenario: kind is one of three words
    When these payments are sent to every service that takes them
      | kind          | answer          |
      | "deposit"     | accepted        |
      | "withdrawal"  | accepted        |
      | "purchase"    | accepted        |
      | "refund"      | 422 naming kind |
      | "Deposit"     | 422 naming kind |
      | " deposit"    | 422 naming kind |
      | ""            | 422 naming kind |
      | ["deposit"]   | 422 naming kind |
      | 0             | 422 naming kind |
      | null          | 422 naming kind |
      | "DEPOSIT"     | 422 naming kind |
      | "deposit\n"   | 422 naming kind |
      | "deposits"    | 422 naming kind |
      | "constructor" | 422 naming kind |
    Then each gets its answer
    And the books reconcile

  @rule.field.bounds
  Scenario: amount_minor runs from 1 to a trillion
    When these payments are sent to every service that takes them
      | kind         | amount_minor         | answer                  |
      | "deposit"    | 1                    | accepted                |
      | "deposit"    | 4294967297           | accepted                |
      | "deposit"    | 1000000000000        | accepted                |
      | "deposit"    | 1000000000001        | 422 naming amount_minor |
      | "deposit"    | 18446744073709551617 | 422 naming amount_minor |
      | "deposit"    | 0                    | 422 naming amount_minor |
      | "deposit"    | -1                   | 422 naming amount_minor |
      | "purchase"   | 1                    | accepted                |
      | "purchase"   | 0                    | 422 naming amount_minor |
      | "purchase"   | -1                   | 422 naming amount_minor |
      | "withdrawal" | -1                   | 422 naming amount_minor |
      | "purchase"   | -4294967295          | 422 naming amount_minor |
    Then each gets its answer
    And the books reconcile

  @rule.field.no-coercion
  Scenario: amount_minor is an integer, not something like one
    When these payments are sent to every service that takes them
      | amount_minor   | answer                  |
      | 5              | accepted                |
      | "5"            | 422 naming amount_minor |
      | true           | 422 naming amount_minor |
      | 5.5            | 422 naming amount_minor |
      | [5]            | 422 naming amount_minor |
      | null           | 422 naming amount_minor |
      | {}             | 422 naming amount_minor |
      | 5.0000001      | 422 naming amount_minor |
      | 999999999999.5 | 422 naming amount_minor |
    Then each gets its answer
    And the books reconcile

  @rule.field.words
  Scenario: currency is one of three codes
    When these payments are sent to every service that takes them
      | currency   | answer              |
      | "EUR"      | accepted            |
      | "USD"      | accepted            |
      | "GBP"      | accepted            |
      | "CHF"      | 422 naming currency |
      | "eur"      | 422 naming currency |
      | "EUR "     | 422 naming currency |
      | ""         | 422 naming currency |
      | 0          | 422 naming currency |
      | null       | 422 naming currency |
      | "EUR\n"    | 422 naming currency |
      | "EU"       | 422 naming currency |
      | "EURO"     | 422 naming currency |
      | "toString" | 422 naming currency |
      | ["EUR"]    | 422 naming currency |
    Then each gets its answer
    And the books reconcile

  @rule.field.name-length
  Scenario: merchant_name has 1 to 200 code points
    When these payments are sent to every service that takes them
      | merchant_name            | answer                   |
      | "x"                      | accepted                 |
      | 200 times "x"            | accepted                 |
      | 200 times "é"            | accepted                 |
      | 200 times "😀"           | accepted                 |
      | ""                       | 422 naming merchant_name |
      | 201 times "x"            | 422 naming merchant_name |
      | 101 times "e\u0301"      | 422 naming merchant_name |
      | 7                        | 422 naming merchant_name |
      | null                     | 422 naming merchant_name |
      | 200 times "\ud83d\ude00" | accepted                 |
      | 201 times "😀"           | 422 naming merchant_name |
      | 200 times "x" and " "    | 422 naming merchant_name |
      | true                     | 422 naming merchant_name |
      | ["x"]                    | 422 naming merchant_name |
    Then each gets its answer
    And the books reconcile

  @rule.field.name-characters
  Scenario: merchant_name has no control character
    When these payments are sent to every service that takes them
      | merchant_name        | answer                   |
      | "a ~\u00a0b"         | accepted                 |
      | "a\u200d\u2028b"     | accepted                 |
      | "a\u0000b"           | 422 naming merchant_name |
      | "a\tb"               | 422 naming merchant_name |
      | "ab\n"               | 422 naming merchant_name |
      | "a\u001fb"           | 422 naming merchant_name |
      | "a\u007fb"           | 422 naming merchant_name |
      | "a\u0080b"           | 422 naming merchant_name |
      | "a\u009fb"           | 422 naming merchant_name |
      | "\nab"               | 422 naming merchant_name |
      | "a\nb"               | 422 naming merchant_name |
      | "ab\r"               | 422 naming merchant_name |
      | "ab\u0085"           | 422 naming merchant_name |
      | "\ufeff\u00ad\ufffd" | accepted                 |
      | "\ue000\udbff\udfff" | accepted                 |
    Then each gets its answer
    And the books reconcile

  @rule.field.name-kept
  Scenario: merchant_name is stored and returned as given
    When these payments are sent to every service that takes them
      | merchant_name                   | answer   |
      | "  Two  Spaces  "               | accepted |
      | " "                             | accepted |
      | "<b>Tom & \"Jerry\"</b>"        | accepted |
      | "O'Brien'); -- 100% \\ %s _"    | accepted |
      | "Caf\u00e9 Cafe\u0301 \ufb01 ß" | accepted |
      | "東京 \ud83d\ude00"             | accepted |
      | "007"                           | accepted |
      | "null"                          | accepted |
      | "\\u0000 a+b%20c $1 $& {0}"     | accepted |
      | "2030-01-31T09:30:00+02:00"     | accepted |
      | "\/\u0041"                      | accepted |
    Then each gets its answer
    And each has the fields that were sent
    And the books reconcile

  @rule.field.bounds @rule.field.no-coercion
  Scenario: category_id is optional and a smallint
    When these payments are sent to every service that takes them
      | category_id | answer                 |
      | 1           | accepted               |
      | 12          | accepted               |
      | null        | accepted               |
      | absent      | accepted               |
      | 32767       | 200 or 404 not_found   |
      | 32768       | 422 naming category_id |
      | 65537       | 422 naming category_id |
      | 0           | 422 naming category_id |
      | -1          | 422 naming category_id |
      | "1"         | 422 naming category_id |
      | true        | 422 naming category_id |
      | 1.5         | 422 naming category_id |
      | 4294967297  | 422 naming category_id |
      | ""          | 422 naming category_id |
      | false       | 422 naming category_id |
    Then each gets its answer
    And the books reconcile

  @rule.field.required
  Scenario: Every other key is required
    When these payments are sent to every service that takes them
      | account_id | kind   | amount_minor | currency | merchant_name | answer                   |
      | absent     |        |              |          |               | 422 naming account_id    |
      |            | absent |              |          |               | 422 naming kind          |
      |            |        | absent       |          |               | 422 naming amount_minor  |
      |            |        |              | absent   |               | 422 naming currency      |
      |            |        |              |          | absent        | 422 naming merchant_name |
    Then each gets its answer
    And the books reconcile

  @rule.field.closed @rule.field.words
  Scenario: No further key is allowed
    When these payments are sent to every service that takes them
      | note   | seq | constructor | currency | Currency | answer                 |
      | "lent" |     |             |          |          | 422 naming note        |
      | null   |     |             |          |          | 422 naming note        |
      |        | 1   |             |          |          | 422 naming seq         |
      |        |     | 1           |          |          | 422 naming constructor |
      |        |     |             | absent   | "EUR"    | 422 naming Currency    |
    Then each gets its answer
    And the books reconcile

  @rule.request.details
  Scenario: Each bad field is named
    When these payments are sent to every service that takes them
      | kind     | amount_minor | currency | note | answer                                        |
      | "refund" | 0            | "CHF"    |      | 422 naming kind and amount_minor and currency |
      | absent   | "5"          |          |      | 422 naming kind and amount_minor              |
      |          | 0            |          | "x"  | 422 naming amount_minor and note              |
    Then each gets its answer
    And the books reconcile
