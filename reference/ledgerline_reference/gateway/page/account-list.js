// The accounts to pick from. The API has no search, so this reads pages until it has enough matches.

import * as api from "./api.js";
import { cell, element, say } from "./dom.js";
import { formatMoney } from "./money.js";
import { Panel } from "./panel.js";

const STEP = 8;

export function listAccounts(section, visit) {
  const panel = new Panel(section, "The accounts could not be loaded.", visit);
  const search = section.querySelector("input");
  const more = section.querySelector(".more");
  const known = [];
  // Undefined before the first page, and null after the last.
  let cursor;
  let wanted = STEP;

  function matches() {
    const words = search.value.toLowerCase().split(/\s+/);
    return known.filter(({ holder_name, id }) =>
      words.every((word) => holder_name.toLowerCase().includes(word) || id.startsWith(word)),
    );
  }

  function show(count) {
    wanted = count;
    panel.load(async (fresh) => {
      while (cursor !== null && matches().length <= wanted) {
        const page = await fresh(api.accounts(cursor));
        known.push(...page.items);
        cursor = page.next_cursor;
      }
      const found = matches();
      section.querySelector(".rows").replaceChildren(...found.slice(0, wanted).map(row));
      more.hidden = found.length <= wanted;
      if (!found.length) say(section, "No account matches.");
    });
  }

  search.addEventListener("input", () => show(STEP));
  more.addEventListener("click", () => show(wanted + 3 * STEP));
  section.querySelector(".retry").addEventListener("click", () => show(wanted));
  show(STEP);
}

function row({ id, holder_name, balance_minor, currency }) {
  const link = element(
    "a",
    { className: "row", href: `#${id}` },
    cell("what", holder_name, id.slice(0, 8)),
    cell("sum", formatMoney(balance_minor, currency), currency),
  );
  return element("li", {}, link);
}
