// The chart of purchases per category.

import * as api from "./api.js";
import { element, say } from "./dom.js";
import { formatMoney } from "./money.js";
import { Panel } from "./panel.js";

// Insights learns of bookings from a stream. Together, these pauses outlast the 5 s it may take.
const PAUSES_MS = [100, 200, 400, 800, 1500, 1500, 1500];

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export function spendingPanel(section, id, visit) {
  const panel = new Panel(section, "The chart could not be loaded.", visit);

  return (coming) =>
    panel.load(async (fresh) => {
      const { currency, names, bookings } = await fresh(fromLedger(coming));

      async function drawAndCheck() {
        const insights = await fresh(api.insights(id));
        section.querySelector(".chart").replaceChildren(...bars(insights, names, currency));
        const current = insights.transaction_count >= bookings;
        if (!current) say(section, "Catching up with the latest payments…");
        else say(section, insights.categories.length ? "" : "No purchases yet.");
        return current;
      }

      for (const ms of PAUSES_MS) {
        if (await drawAndCheck()) return;
        await fresh(pause(ms));
      }
      if (await drawAndCheck()) return;
      panel.offerRetry("The latest payments are not in this chart yet.", "unsure");
    });
}

// While ledger is away, the chart makes do without names and currency signs.
async function fromLedger(coming) {
  const [account, categories, newest] = await Promise.allSettled([
    coming.account,
    coming.categories,
    coming.newest,
  ]);
  return {
    currency: account.value?.currency,
    names: new Map(categories.value?.map(({ id, name }) => [id, name])),
    // A seq counts the account's bookings.
    bookings: newest.value?.items[0]?.seq ?? 0,
  };
}

function bars(insights, names, currency) {
  const ranked = insights.categories.toSorted((a, b) => b.total_minor - a.total_minor);
  return ranked.map(({ category_id: id, total_minor }) => {
    const name = id === null ? "No category" : (names.get(id) ?? `Category ${id}`);
    return element(
      "li",
      {},
      element("span", {}, name),
      element("meter", { max: ranked[0].total_minor || 1, value: total_minor, ariaHidden: "true" }),
      element("span", { className: "sum" }, formatMoney(total_minor, currency)),
    );
  });
}
