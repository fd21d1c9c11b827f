@G1 @contract @fuzz
Feature: Fuzzing
  An operator wants no request, however odd, to crash a handler or slip past validation.
  Requests come from the contract's OpenAPI document, never from the implementation's own.

  Background:
    Given a funded account

  Scenario: Generated requests are answered within the contract
    When schemathesis sends 200 valid and invalid requests
    Then none gets a 5xx, an undocumented status or an answer outside the envelope
    And no invalid body is accepted, and no valid one is called invalid
    And the books reconcile

  @slow
  Scenario: Ten thousand generated requests are answered within the contract
    When schemathesis sends 10000 valid and invalid requests
    Then none gets a 5xx, an undocumented status or an answer outside the envelope
    And no invalid body is accepted, and no valid one is called invalid
    And the books reconcile

  Scenario: Hostile bodies are refused
    When a payment and a new account are each sent with
      | hostility             | answer                                       |
      | NUL, escaped          | 422 invalid_request                          |
      | NUL, raw              | 400 malformed_request or 422 invalid_request |
      | a lone high surrogate | 400 malformed_request or 422 invalid_request |
      | a lone low surrogate  | 400 malformed_request or 422 invalid_request |
      | bytes outside UTF-8   | 400 malformed_request or 422 invalid_request |
      | NaN                   | 400 malformed_request or 422 invalid_request |
      | Infinity              | 400 malformed_request or 422 invalid_request |
      | a number beyond float | 400 malformed_request or 422 invalid_request |
      | 5,000 digits          | 400 malformed_request or 422 invalid_request |
      | deep nesting          | 400 malformed_request or 422 invalid_request |
      | no JSON at all        | 400 malformed_request                        |
      | 70 KiB                | 413 payload_too_large                        |
    Then each gets its answer
    And the books reconcile
