@G1 @contract @fuzz @rule.request.no-500 @rule.request.every-service @rule.answer.model
Feature: Fuzzing
  An operator wants no request, however odd, to crash a handler or slip past validation.
  Requests come from the contract's OpenAPI documents, never from the implementation's own.
  They go to every call but PUT /api/chaos, and a failure shows the smallest one that causes it.

  Background:
    Given a funded account
    And these checks of Schemathesis
      | check                       | demands                                            |
      | not_a_server_error          | no request gets a 5xx                              |
      | status_code_conformance     | the status is one that the call documents          |
      | content_type_conformance    | the answer is application/json                     |
      | response_schema_conformance | the answer is in the envelope, as the call's model |
      | negative_data_rejection     | an invalid request does not get past validation    |
      | positive_data_acceptance    | a valid request is not refused as invalid          |

  Scenario: Generated requests are answered within the contract
    When Schemathesis sends at least 200 valid and invalid requests to the seven services
    Then no request fails a check
    And the books reconcile

  @slow
  Scenario: Ten thousand generated requests are answered within the contract
    When Schemathesis sends at least 10000 valid and invalid requests to the seven services
    Then no request fails a check
    And the books reconcile
