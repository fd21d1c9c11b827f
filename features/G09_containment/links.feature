@G9 @resilience
Feature: Broken connections
  A customer wants the money right when a connection breaks and both of its ends live.
  A link that drops a request or a reply closes the connection in its place. One that resets does
  so once the request is carried out. One that cuts a reply short, or stalls, does so after the
  headers, or halfway.

  @rule.outage.broken-link @rule.pay.at-most-once
  Scenario: The gateway neither sends a payment again nor lets it through unchecked
    Given 2 funded accounts
    And a proxy on every link from gateway
    When a link drops the request, drops the reply, resets, cuts the reply short and stalls, once under each of these calls
      | from    | to        | call                           | answer            |
      | gateway | sanctions | a payment to a listed merchant | 403 or 503 or 504 |
      | gateway | risk      | a payment over the risk limit  | 403 or 503 or 504 |
      | gateway | ledger    | a payment with no key          | 201 or 503 or 504 |
      | gateway | ledger    | a payment with a key           | 201 or 503 or 504 |
      | gateway | ledger    | history                        | 200 or 503 or 504 |
      | gateway | fx        | rates                          | 200 or 503 or 504 |
      | gateway | insights  | insights                       | 200 or 503 or 504 |
      | gateway | notifier  | notifications                  | 200 or 503 or 504 |
    Then each gets its answer
    And all calls succeed again within 10 s
    And the books reconcile

  @rule.outage.broken-link @rule.pay.at-most-once @rule.key.settles @rule.event.published
  Scenario: Ledger books once and publishes, whichever of its connections breaks
    Given 3 funded accounts
    And a proxy on every link from ledger
    When a link drops the request, drops the reply, resets, cuts the reply short and stalls, once under each of these calls
      | from   | to       | call                  | answer            |
      | ledger | Redis    | a payment with no key | 201               |
      | ledger | fx       | a foreign payment     | 201 or 503 or 504 |
      | ledger | Postgres | a payment with no key | 201 or 503 or 504 |
    And the reply to the commit of a payment with a key is dropped
    And the reply to the commit of a payment with no key is dropped
    Then each gets its answer
    And all calls succeed again within 10 s
    And the books reconcile

  @rule.outage.broken-link @rule.consumer.pending @rule.consumer.once @rule.consumer.dead-letter
  Scenario: A consumer applies each event once, whichever of its connections breaks
    Given a funded account
    And a proxy on every link from insights and notifier
    When a link drops in turn each reply from Postgres to a consumer's write
    And a link drops the reply in which Redis hands each consumer an event
    And a link drops each consumer's request to set an unreadable entry aside
    Then the books reconcile
    And each consumer has copied each unreadable entry to ledgerline:dead

  @rule.outage.no-leak @rule.key.settles
  Scenario Outline: Payments leave nothing behind when <mishap>
    Given 8 funded accounts
    When 80 payments with keys wait for a lock, and <mishap>
    Then all calls succeed again within 10 s
    And the books reconcile

    @rule.outage.hang-up
    Examples: Callers
      | mishap                |
      | their callers hang up |

    @rule.outage.broken-link
    Examples: Connections
      | mishap                                |
      | their connections to Postgres are cut |
