// One account: fetches what its panels show, at first and after each payment.

import * as api from "./api.js";
import { balancePanel } from "./balance.js";
import { historyPanel } from "./history.js";
import { paymentForm } from "./payment-form.js";
import { spendingPanel } from "./spending.js";

export function showAccount(view, id, visit) {
  const panels = [
    balancePanel(view.querySelector(".balance"), id, visit),
    paymentForm(view.querySelector(".payment"), id, refresh),
    spendingPanel(view.querySelector(".spending"), id, visit),
    historyPanel(view.querySelector(".history"), id, visit),
  ];

  function refresh() {
    if (visit.aborted) return;
    // Promises, not answers: each panel waits for what it needs and copes with the failures.
    const coming = {
      account: api.account(id),
      categories: api.categories(),
      newest: api.history(id),
    };
    for (const update of panels) update(coming);
  }

  for (const retry of view.querySelectorAll(".retry")) retry.addEventListener("click", refresh);
  refresh();
}
