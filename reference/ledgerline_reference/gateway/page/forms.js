// What the page's forms have in common.

import { say } from "./dom.js";
import { explain } from "./problems.js";

/** Runs `submit` for one submission at a time, and shows what it throws. */
export function onSubmit(form, submit) {
  // An answer can arrive between the two clicks of a double click.
  form.querySelector(".primary").addEventListener("click", (event) => {
    if (event.detail > 1) event.preventDefault();
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (form.classList.contains("busy")) return;
    form.classList.add("busy");
    for (const field of form.elements) field.removeAttribute("aria-invalid");
    try {
      await submit();
    } catch (error) {
      say(form, explain(error), "bad");
    } finally {
      form.classList.remove("busy");
    }
  });
}

/** A field's parsed value. If it has none, the field is marked and takes the focus. */
export function read(field, parse) {
  try {
    return parse(field.value);
  } catch (error) {
    field.setAttribute("aria-invalid", "true");
    field.focus();
    throw error;
  }
}
