@G11 @contract
Feature: Frontend served
  A person wants to open the gateway in a browser, with nothing else reachable.

  Scenario: The page and all its assets load from the gateway
    When the gateway's page is loaded with its scripts, styles, images and fonts
    Then none of them lies on another host
    And each is served with the right content type
