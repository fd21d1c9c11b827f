@G1 @contract
Feature: Concurrent payments take turns
  A customer whose payments arrive together wants answers that could all be true.

  Each booking, each refusal for want of funds and each balance read must fit one order per
  account, in which a call that was answered before another was sent comes first.

  @rule.pay.serial-order @rule.pay.seq
  Scenario: Contending callers see one serial order
    Given 2 accounts with 500 EUR cents
    When deposits, withdrawals, repeats and reads arrive 16 at once, 4 times over
    Then all that the callers were told fits one order per account that respects real time
    And the books reconcile

  @slow @rule.pay.serial-order @rule.pay.seq
  Scenario: Contending callers keep to one serial order over many rounds
    Given 4 accounts with 500 EUR cents
    When deposits, withdrawals, repeats and reads arrive 32 at once, 50 times over
    Then all that the callers were told fits one order per account that respects real time
    And the books reconcile
