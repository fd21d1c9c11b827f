// The form that opens an account.

import * as api from "./api.js";
import { say } from "./dom.js";
import { onSubmit, read } from "./forms.js";
import { parseName } from "./names.js";

export function offerNewAccount(section, visit) {
  const form = section.querySelector("form");
  const { holder, currency } = form.elements;

  onSubmit(form, async () => {
    const request = { holder_name: read(holder, parseName), currency: currency.value };
    say(form, "Opening…");
    const account = await api.openAccount(request);
    if (!visit.aborted) location.hash = account.id;
  });
}
