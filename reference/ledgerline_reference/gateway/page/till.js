// Sends an account's payments so that none is booked twice.
//
// A payment keeps its Idempotency-Key until it is booked or refused. Until then it is "unsettled",
// and is kept in the tab's storage, to outlast a reload or a visit to another account.

import * as api from "./api.js";

export class Till {
  #slot;
  /** `{ key, payload }`, or null. */
  unsettled = null;

  constructor(accountId) {
    this.#slot = `ledgerline:unsettled:${accountId}`;
    withStorage((storage) => (this.unsettled = JSON.parse(storage.getItem(this.#slot))));
  }

  begin(payload) {
    this.unsettled = { key: newKey(), payload };
    withStorage((storage) => storage.setItem(this.#slot, JSON.stringify(this.unsettled)));
  }

  /** Sends the unsettled payment, for the first time or again, and gives its booking. */
  async send() {
    try {
      const booking = await api.pay(this.unsettled.payload, this.unsettled.key);
      this.forget();
      return booking;
    } catch (error) {
      if (error.refused) this.forget();
      throw error;
    }
  }

  forget() {
    const stored = JSON.stringify(this.unsettled);
    this.unsettled = null;
    withStorage((storage) => {
      // A later visit to this account may have stored another payment meanwhile.
      if (storage.getItem(this.#slot) === stored) storage.removeItem(this.#slot);
    });
  }
}

// Not crypto.randomUUID, which is missing over plain HTTP on any host but localhost.
function newKey() {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

function withStorage(use) {
  try {
    use(sessionStorage);
  } catch {
    // Where storage is blocked, the key still lasts as long as the view.
  }
}
