// The payment form's fields, to and from the API's payload.

import { read } from "./forms.js";
import { decimal, parseAmount } from "./money.js";
import { parseName } from "./names.js";

// The API wants a merchant for every kind, so two of them have a default.
const KINDS = {
  deposit: { action: "Deposit", party: "From", usual: "Bank transfer" },
  withdrawal: { action: "Withdraw", party: "To", usual: "Cash machine" },
  purchase: { action: "Pay", party: "Merchant", usual: "" },
};

export class PaymentFields {
  #form;
  #currencyChosen = false;

  constructor(form) {
    this.#form = form;
    form.elements.currency.addEventListener("change", () => (this.#currencyChosen = true));
  }

  get payload() {
    const { kind, amount, currency, merchant, category } = this.#form.elements;
    return {
      kind: kind.value,
      amount_minor: read(amount, parseAmount),
      currency: currency.value,
      merchant_name: read(merchant, (typed) => parseName(typed.trim() || KINDS[kind.value].usual)),
      category_id: kind.value === "purchase" && category.value ? Number(category.value) : null,
    };
  }

  set payload(payload) {
    const { kind, amount, currency, merchant, category } = this.#form.elements;
    kind.value = payload.kind;
    amount.value = decimal(payload.amount_minor);
    currency.value = payload.currency;
    merchant.value = payload.merchant_name;
    // A stand-in, until the categories arrive.
    const id = payload.category_id;
    if (id) category.add(new Option(`Category ${id}`, id, false, true));
    this.#currencyChosen = true;
  }

  clear() {
    const { amount, merchant } = this.#form.elements;
    amount.value = merchant.value = "";
  }

  /** Words the form for the chosen kind. A locked form can only be sent again as it is. */
  present({ locked }) {
    const { fields, kind, merchant, send } = this.#form.elements;
    const { action, party, usual } = KINDS[kind.value];
    fields.disabled = locked;
    send.textContent = locked ? "Try again" : action;
    merchant.placeholder = usual;
    this.#form.querySelector(".party").textContent = party;
    this.#form.querySelector(".category").hidden = kind.value !== "purchase";
  }

  /** Never changes the currency under an amount that is already typed. */
  suggestCurrency(code) {
    const { amount, currency } = this.#form.elements;
    if (!this.#currencyChosen && !amount.value) currency.value = code;
  }

  offerCategories(categories) {
    const { category } = this.#form.elements;
    const chosen = category.value;
    const options = categories.map(({ id, name }) => new Option(name, id));
    category.replaceChildren(category.options[0], ...options);
    category.value = chosen;
  }
}
