@G6 @6.8 @chatty_sanctions @spoiler
Feature: Chatty sanctions
  A learner should find eight calls where one would do.

  @pathology
  Scenario: A payment makes one screening call per watchlist
    Given a funded account
    When a payment's screenings are counted with "chatty_sanctions" off, on and off again
    Then the number of lookup lines per payment is 1 with the flag off
    And the number of lookup lines per payment is 8 with the flag on
    And the number of watchlists enforced is 8 with the flag on or off
