@G1 @contract @fuzz @rule.pay.booking @rule.pay.no-overdraft @rule.pay.refusal-rank @rule.key.repeat
Feature: The money rules hold in combination
  An implementer wants to hear of the sequence that nobody wrote an example for.

  A model of the ledger predicts every answer: payments of each kind in three currencies,
  conversion, sanctions, risk, the ranking of refusals, idempotency keys, balances and history.
  A difference is cut down to a few numbered steps. LEDGERLINE_FUZZ_SEED picks other sequences.

  Scenario: Generated sequences agree with a model of the ledger
    When 3 sequences of up to 60 operations are played on the stack and on a model
    Then every answer is the one that the model predicts
    And the books reconcile

  @slow
  Scenario: Many long sequences agree with a model of the ledger
    When 100 sequences of up to 60 operations are played on the stack and on a model
    Then every answer is the one that the model predicts
    And the books reconcile
