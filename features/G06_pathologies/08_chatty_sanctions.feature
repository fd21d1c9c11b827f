@G6 @6.8 @chatty_sanctions @spoiler @rule.flag.chatty_sanctions
Feature: Chatty sanctions
  A learner should find eight calls where one would do.

  @pathology @rule.log.lookup
  Scenario: A payment makes one screening call per watchlist
    Given a funded account
    And "chatty_sanctions" is tried off, on and off again
    When each time, a payment is made to "Corner Bakery"
    And each time, a merchant from each of the 8 watchlists is paid
    Then the number of screenings is 1 with the flag off
    And the number of screenings is 8 with the flag on
    And the number of refusals is 8 with the flag on or off
