// A section of the page that loads, and fails, on its own.

import { say } from "./dom.js";
import { explain } from "./problems.js";

export class Panel {
  #section;
  #apology;
  #visit;
  #latest = new AbortController();

  /** `visit` is the signal that aborts when the person leaves the view. */
  constructor(section, apology, visit) {
    this.#section = section;
    this.#apology = apology;
    this.#visit = visit;
  }

  /**
   * Runs `work(fresh)`, which passes all that it awaits through `fresh`. That ends the work if a
   * newer load has begun meanwhile, so an old answer never overwrites a new one.
   */
  async load(work) {
    this.#latest.abort();
    this.#latest = new AbortController();
    const signal = AbortSignal.any([this.#visit, this.#latest.signal]);
    const fresh = (promise) => promise.finally(() => signal.throwIfAborted());

    this.#section.ariaBusy = "true";
    this.#section.querySelector(".retry").hidden = true;
    say(this.#section, "");
    try {
      await work(fresh);
    } catch (error) {
      if (signal.aborted) return;
      this.offerRetry(`${this.#apology} ${explain(error)}`, "bad");
    }
    this.#section.ariaBusy = "false";
  }

  offerRetry(text, tone) {
    say(this.#section, text, tone);
    this.#section.querySelector(".retry").hidden = false;
  }
}
