@G1 @contract @fuzz @rule.request.hostile @rule.request.no-500
Feature: Hostile bodies
  An operator wants a body that no honest client would send to be refused, and to crash nothing.

  Background:
    Given a funded account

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
