// Takes a payment, and says how it went: booked, refused or not known.

import { say } from "./dom.js";
import { onSubmit } from "./forms.js";
import { formatMoney } from "./money.js";
import { PaymentFields } from "./payment-fields.js";
import { explain } from "./problems.js";
import { Till } from "./till.js";

const DONE = { deposit: "Deposited", withdrawal: "Withdrew", purchase: "Paid" };
const UNKNOWN =
  "We cannot tell whether this payment went through. " +
  "It is safe to try again: it will not be paid twice.";

export function paymentForm(section, accountId, refreshAccount) {
  const form = section.querySelector("form");
  const controls = form.elements;
  const fields = new PaymentFields(form);
  const till = new Till(accountId);

  function present() {
    fields.present({ locked: Boolean(till.unsettled) });
    controls.abandon.hidden = !till.unsettled;
  }

  onSubmit(form, async () => {
    if (!till.unsettled) till.begin({ account_id: accountId, ...fields.payload });
    // The fields are about to be disabled, which would drop the keyboard's focus.
    controls.send.focus();
    controls.fields.disabled = true;
    controls.abandon.hidden = true;
    say(form, "Sending…");
    try {
      const { kind, amount_minor, currency } = await till.send();
      say(form, `${DONE[kind]} ${formatMoney(amount_minor, currency)}.`, "good");
      fields.clear();
      refreshAccount();
    } catch (error) {
      if (error.refused) say(form, `${explain(error)} No money was moved.`, "bad");
      else say(form, `${explain(error)} ${UNKNOWN}`, "unsure");
    }
    present();
  });

  controls.abandon.addEventListener("click", () => {
    till.forget();
    fields.clear();
    present();
    controls.amount.focus();
    say(form, "It may have gone through, so check the history before you pay again.", "unsure");
    refreshAccount();
  });
  form.querySelector(".kinds").addEventListener("change", present);

  if (till.unsettled) {
    fields.payload = till.unsettled.payload;
    say(form, UNKNOWN, "unsure");
  }
  present();

  // The form works without either answer, and the other panels report ledger's outages.
  const ignore = () => {};
  return (coming) => {
    coming.account.then(({ currency }) => fields.suggestCurrency(currency), ignore);
    coming.categories.then((categories) => fields.offerCategories(categories), ignore);
  };
}
