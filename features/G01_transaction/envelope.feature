@G1 @contract
Feature: The envelope
  A caller wants every answer in one shape, even when the request never reached a handler.

  @rule.request.unknown-path @rule.answer.envelope @rule.answer.complete
  Scenario: An unknown route is not found, at every service
    Given a funded account
    When these calls are made to every service
      | method            | path                      | answer        |
      | GET, POST, DELETE | /api/nothing              | 404 not_found |
      | GET               | /healthz/below            | 404 not_found |
      | GET               | /healthzz                 | 404 not_found |
      | GET               | /accounts/$id/nothing     | 404 not_found |
      | GET               | /api/accounts/$id/nothing | 404 not_found |
    And these calls are made
      | method | path                             | answer        |
      | POST   | /transactions                    | 404 not_found |
      | POST   | /api/score                       | 404 not_found |
      | GET    | /api/accounts/$id/transactions/1 | 404 not_found |
    Then each gets its answer

  @rule.request.method @rule.answer.envelope
  Scenario: A wrong method is not allowed, at every service
    Given a funded account
    When these calls are made to every service that takes them
      | method                   | path                            | answer                 |
      | PUT, PATCH, DELETE       | /api/accounts                   | 405 method_not_allowed |
      | POST, PUT, PATCH, DELETE | /api/accounts/$id               | 405 method_not_allowed |
      | POST, PUT, PATCH, DELETE | /api/accounts/$id/transactions  | 405 method_not_allowed |
      | POST, PUT, PATCH, DELETE | /api/accounts/$id/insights      | 405 method_not_allowed |
      | POST, PUT, PATCH, DELETE | /api/accounts/$id/notifications | 405 method_not_allowed |
      | GET, PUT, PATCH, DELETE  | /api/transactions               | 405 method_not_allowed |
      | POST, PUT, PATCH, DELETE | /api/transactions/$booking      | 405 method_not_allowed |
      | POST, PUT, PATCH, DELETE | /api/categories                 | 405 method_not_allowed |
      | POST, PUT, PATCH, DELETE | /api/rates                      | 405 method_not_allowed |
      | POST, PATCH, DELETE      | /api/chaos                      | 405 method_not_allowed |
      | GET, PUT, PATCH, DELETE  | /score                          | 405 method_not_allowed |
      | GET, PUT, PATCH, DELETE  | /screen                         | 405 method_not_allowed |
      | POST, PUT, PATCH, DELETE | /healthz                        | 405 method_not_allowed |
    Then each gets its answer

  @rule.request.json @rule.request.hostile @rule.request.every-service
  Scenario: A body that is not a JSON object is refused
    Given a funded account
    When these bodies are sent to every service that takes them
      | body                  | answer                                       |
      | $space$usual$space    | accepted                                     |
      | empty                 | 400 malformed_request                        |
      | $space                | 400 malformed_request                        |
      | $unclosed             | 400 malformed_request                        |
      | $unclosed,}           | 400 malformed_request                        |
      | $unclosed /* note */} | 400 malformed_request                        |
      | {'kind': 'deposit'}   | 400 malformed_request                        |
      | kind=deposit          | 400 malformed_request                        |
      | $usual and more       | 400 malformed_request                        |
      | $usual}               | 400 malformed_request                        |
      | $usual$usual          | 400 malformed_request                        |
      | [$usual]              | 400 malformed_request or 422 invalid_request |
      | []                    | 400 malformed_request or 422 invalid_request |
      | null                  | 400 malformed_request or 422 invalid_request |
      | "text"                | 400 malformed_request or 422 invalid_request |
      | {}                    | 422 invalid_request                          |
    Then each gets its answer
    And the books reconcile

  @rule.request.size @rule.request.every-service
  Scenario: A body may have 64 KiB and no more
    Given a funded account
    When these bodies are sent to every service that takes them
      | bytes | Transfer-Encoding | answer                |
      | 65536 |                   | accepted              |
      | 65537 |                   | 413 payload_too_large |
      | 65536 | "chunked"         | accepted              |
      | 65537 | "chunked"         | 413 payload_too_large |
    And these payments are sent to every service that takes them
      | bytes | merchant_name | Transfer-Encoding | answer                |
      | 65537 | "😀"          |                   | 413 payload_too_large |
      | 65537 | "😀"          | "chunked"         | 413 payload_too_large |
    Then each gets its answer
    And the books reconcile

  @rule.request.alone
  Scenario: A body may arrive in pieces
    A chunk ends inside each character of several bytes.

    Given a funded account
    When these payments are sent to every service that takes them
      | merchant_name | Transfer-Encoding | answer   |
      | "Café 😀"     | "chunked"         | accepted |
    And these new accounts are sent to every service that takes them
      | holder_name | Transfer-Encoding | answer |
      | "Zoë 😀"    | "chunked"         | 201    |
    Then each gets its answer
    And each has the fields that were sent
    And the books reconcile

  @rule.request.media-type @rule.request.every-service
  Scenario: A body must be declared as JSON
    Given a funded account
    When these bodies are sent to every service that takes them
      | Content-Type                          | answer                     |
      | "application/json; charset=utf-8"     | accepted                   |
      | "Application/JSON ;version=\"1\""     | accepted                   |
      | "text/plain"                          | 415 unsupported_media_type |
      | "text/json"                           | 415 unsupported_media_type |
      | "text/plain; as=\"application/json\"" | 415 unsupported_media_type |
      | "application/x-www-form-urlencoded"   | 415 unsupported_media_type |
      | "application/jsonp"                   | 415 unsupported_media_type |
      | "application/problem+json"            | 415 unsupported_media_type |
      | absent                                | 415 unsupported_media_type |
    Then each gets its answer
    And the books reconcile

  @rule.request.alone @rule.request-id.replaced
  Scenario: Nothing is left over from the last request on a connection
    A service may close the connection at any time, and then gets a new one.

    Given a funded account
    When these payments are sent to gateway and ledger on one connection
      | X-Request-ID | Idempotency-Key | category_id | amount_minor | answer                  | request id | category_name |
      | "first"      | "$unknown"      | 2           | 100          | 201                     | kept       |               |
      |              |                 | absent      | 200          | 201                     | new        | null          |
      |              |                 |             | absent       | 422 naming amount_minor | new        |               |
    And these bodies are sent to every service that takes them on one connection
      | Content-Type | bytes | body      | answer                     |
      | "text/plain" |       |           | 415 unsupported_media_type |
      |              |       |           | accepted                   |
      |              | 65537 |           | 413 payload_too_large      |
      |              |       |           | accepted                   |
      |              |       | {}        | 422 invalid_request        |
      |              |       | $unclosed | 400 malformed_request      |
      |              |       |           | accepted                   |
    Then each gets its answer
    And the books reconcile

  @rule.request-id.kept @rule.request-id.replaced @rule.request-id.returned
  Scenario: A well-formed request id is kept, and any other is replaced
    When these calls are made to every service
      | method | path         | X-Request-ID | answer                 | request id |
      | GET    | /healthz     | "x"          | 200                    | kept       |
      | GET    | /healthz     | "Az09_-"     | 200                    | kept       |
      | GET    | /healthz     | 64 times "r" | 200                    | kept       |
      | GET    | /healthz     | 65 times "r" | 200                    | new        |
      | GET    | /healthz     | "two words"  | 200                    | new        |
      | GET    | /healthz     | "a.b"        | 200                    | new        |
      | GET    | /healthz     | "a^b"        | 200                    | new        |
      | GET    | /healthz     | "fête"       | 200                    | new        |
      | GET    | /healthz     | ""           | 200                    | new        |
      | GET    | /healthz     | absent       | 200                    | new        |
      | GET    | /api/nothing | "Az09_-"     | 404 not_found          | kept       |
      | GET    | /api/nothing | "a.b"        | 404 not_found          | new        |
      | GET    | /api/nothing | absent       | 404 not_found          | new        |
      | DELETE | /healthz     | "Az09_-"     | 405 method_not_allowed | kept       |
    Then each gets its answer

  @rule.request-id.returned @rule.request-id.replaced
  Scenario: Every answer returns the id of its own request
    The requests overlap, since their chunks are spread out or they wait for a lock.

    Given an account with 5000 EUR cents
    When these bodies are sent to every service that takes them at once
      | X-Request-ID | Transfer-Encoding | Content-Type | bytes | body      | answer                     | request id |
      | "$unknown"   | "chunked"         |              |       |           | accepted                   | kept       |
      | "$unknown"   | "chunked"         |              |       | {}        | 422 invalid_request        | kept       |
      | "$unknown"   | "chunked"         |              |       | $unclosed | 400 malformed_request      | kept       |
      | "$unknown"   |                   |              | 65537 |           | 413 payload_too_large      | kept       |
      | "$unknown"   |                   | "text/plain" |       |           | 415 unsupported_media_type | kept       |
    And these payments are sent behind a lock on the account
      | times | X-Request-ID | amount_minor | merchant_name           | answer                     | request id |
      | 2     | "$unknown"   | 1            |                         | 201                        | kept       |
      | 2     | "$unknown"   | 9999         |                         | 409 insufficient_funds     | kept       |
      | 1     | "$unknown"   |              | "TEST SANCTIONS OUTAGE" | 503 dependency_unavailable | kept       |
    And these payments are sent
      | X-Request-ID | Idempotency-Key | amount_minor | answer       | request id |
      | "first"      | "k"             | 1            | 201          | kept       |
      | "repeat"     | "k"             | 1            | 201 as row 1 | kept       |
    And these calls are made to every service that takes them at once
      | times | method | path                       | X-Request-ID | answer        | request id |
      | 1     | GET    | $each_paged                | "$unknown"   | 200           | kept       |
      | 1     | GET    | /api/accounts/$id/insights | "$unknown"   | 200           | kept       |
      | 1     | GET    | /api/accounts/$unknown     | "$unknown"   | 404 not_found | kept       |
      | 8     | GET    | /healthz                   | absent       | 200           | new        |
      | 2     | GET    | /api/rates                 | "$unknown"   | 200           | kept       |
      | 2     | GET    | /api/categories            | "$unknown"   | 200           | kept       |
    Then each gets its answer

  @rule.request-id.downstream @rule.log.lookup @rule.log.output
  Scenario: The request id is passed downstream
    Given a funded account
    When these payments are sent under one request id
      | kind       | answer |
      | "purchase" | 201    |
    Then each gets its answer
    And the number of lookup lines with that id is 1

  @rule.log.no-user-text @rule.log.lookup
  Scenario: A merchant's name stays out of the lookup lines
    When these screenings are sent to sanctions under one request id
      | merchant_name           | list_id | answer                     |
      | "$listed"               |         | 200                        |
      | "Quillfeather Emporium" |         | 200                        |
      | "Quillfeather Emporium" |         | 200                        |
      | "Quillfeather Emporium" | 3       | 200                        |
      | "TEST SANCTIONS OUTAGE" |         | 503 dependency_unavailable |
    Then each gets its answer
    And the number of lookup lines with that id is 5
    And the number of those lines that hold a merchant's name is 0
