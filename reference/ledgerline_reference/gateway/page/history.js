// The account's bookings, newest first.

import * as api from "./api.js";
import { cell, element, say } from "./dom.js";
import { formatMoney } from "./money.js";
import { Panel } from "./panel.js";

const KINDS = { deposit: "Deposit", withdrawal: "Withdrawal", purchase: "Purchase" };
const WHEN = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });

export function historyPanel(section, id, visit) {
  const panel = new Panel(section, "The history could not be loaded.", visit);
  const list = section.querySelector(".rows");
  const older = section.querySelector(".more");
  let currency, cursor;

  function append(page) {
    list.append(...page.items.map((booking) => row(booking, currency)));
    cursor = page.next_cursor;
    older.hidden = !cursor;
    if (!list.children.length) say(section, "Nothing yet. Start with a deposit.");
  }

  older.addEventListener("click", () =>
    panel.load(async (fresh) => append(await fresh(api.history(id, cursor)))),
  );

  return (coming) =>
    panel.load(async (fresh) => {
      // Paging on now would cancel this load, and leave out the newest bookings.
      older.hidden = true;
      const [account, newest] = await fresh(Promise.all([coming.account, coming.newest]));
      currency = account.currency;
      list.replaceChildren();
      append(newest);
    });
}

function row(booking, currency) {
  const label = booking.category_name ?? KINDS[booking.kind];
  const foreign = booking.currency !== currency;
  const about = [
    label,
    ...(foreign ? [formatMoney(booking.amount_minor, booking.currency)] : []),
    WHEN.format(new Date(booking.created_at)),
  ];
  return element(
    "li",
    { className: `row ${booking.kind}` },
    cell("what", booking.merchant_name, about.join(" · ")),
    cell(
      "sum",
      formatMoney(booking.booked_minor, currency, "exceptZero"),
      formatMoney(booking.balance_minor, currency),
    ),
  );
}
