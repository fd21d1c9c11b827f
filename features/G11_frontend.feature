@G11 @contract
Feature: Frontend served
  A person wants to open the gateway in a browser, with nothing else reachable.

  @rule.page.html @rule.page.own-host @rule.page.assets @rule.page.size
  Scenario: The page and all its assets load from the gateway
    When the gateway's page is loaded with its scripts, styles, images and fonts
    Then the number of files on another host is 0
    And the number of files with a wrong content type is 0
    And the number of files is from 1 to 300
    And the time that they took is at most 20 s
