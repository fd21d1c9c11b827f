@G1 @contract
Feature: The envelope
  A caller wants every answer in one shape, even when the request never reached a handler.

  Scenario: An unknown route is not found, at every service
    When these calls are made to every service
      | method | path           | answer        |
      | GET    | /api/nothing   | 404 not_found |
      | POST   | /api/nothing   | 404 not_found |
      | GET    | /healthz/below | 404 not_found |
    Then each gets its answer

  Scenario: A wrong method is not allowed, at every service
    When every path of every service is called with DELETE, PATCH and its other unused methods
    Then each gets its answer

  Scenario: A body that is not a JSON object is refused
    Given a funded account
    When these bodies are sent as payments
      | body                 | answer                                       |
      | $payment             | 201                                          |
      |                      | 400 malformed_request                        |
      | {"kind":             | 400 malformed_request                        |
      | kind=deposit         | 400 malformed_request                        |
      | {'kind': 'deposit'}  | 400 malformed_request                        |
      | $payment and more    | 400 malformed_request                        |
      | $payment$payment     | 400 malformed_request                        |
      | [$payment]           | 400 malformed_request or 422 invalid_request |
      | null                 | 400 malformed_request or 422 invalid_request |
      | "text"               | 400 malformed_request or 422 invalid_request |
    Then each gets its answer
    And the books reconcile

  Scenario: A body may have 64 KiB and no more
    Given a funded account
    When a payment is padded with white space to each size
      | bytes | sent        | answer                |
      | 65536 | with length | 201                   |
      | 65537 | with length | 413 payload_too_large |
      | 65536 | in chunks   | 201                   |
      | 65537 | in chunks   | 413 payload_too_large |
    Then each gets its answer
    And the books reconcile

  Scenario: A body may arrive in pieces
    Given a funded account
    When a payment to "Café 😀" arrives in pieces that split its characters
    Then it is booked
    And the books reconcile

  Scenario: A body must be declared as JSON
    Given a funded account
    When these payments are sent
      | Content-Type                        | answer                     |
      | "application/json"                  | 201                        |
      | "application/json; charset=utf-8"   | 201                        |
      | "Application/JSON"                  | 201                        |
      | "text/plain"                        | 415 unsupported_media_type |
      | "application/x-www-form-urlencoded" | 415 unsupported_media_type |
      | "application/jsonp"                 | 415 unsupported_media_type |
      | absent                              | 415 unsupported_media_type |
    Then each gets its answer
    And the books reconcile

  Scenario: A well-formed request id is kept, and any other is replaced
    When every service gets a good and a bad request with each X-Request-ID
      | X-Request-ID  | outcome  |
      | "x"           | kept     |
      | "Az09_-"      | kept     |
      | 64 times "r"  | kept     |
      | 65 times "r"  | replaced |
      | "two words"   | replaced |
      | "a.b"         | replaced |
      | absent        | replaced |
    Then each answer carries that id, or a new one of its own, in the envelope and the header

  Scenario: The request id is passed downstream
    Given a funded account
    When a payment is sent with a request id
    Then sanctions logs its check under that id

  Scenario: A merchant's name stays out of the lookup lines
    Given a funded account
    When a listed and an unlisted merchant are each paid with a request id
    Then no lookup line holds either name
