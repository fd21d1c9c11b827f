// The holder's name and the balance.

import { formatMoney } from "./money.js";
import { Panel } from "./panel.js";

export function balancePanel(section, id, visit) {
  const panel = new Panel(section, "The balance could not be loaded.", visit);
  section.querySelector(".account-id").textContent = id;

  return (coming) =>
    panel.load(async (fresh) => {
      const { holder_name, balance_minor, currency } = await fresh(coming.account);
      section.querySelector("h1").textContent = holder_name;
      section.querySelector(".figure").textContent = formatMoney(balance_minor, currency);
    });
}
