// What went wrong, in plain words.

import { ApiError } from "./api.js";

/** Something typed that cannot be sent. Its message is written for the person who typed it. */
export class InputError extends Error {}

const WORDS = {
  insufficient_funds: "There is not enough money in this account.",
  balance_limit: "This account cannot hold that much money.",
  sanctions_match: "That name is on a sanctions watchlist.",
  risk_declined: "That amount is above the limit for one payment.",
  not_found: "There is no such account.",
  request_in_progress: "It is still being processed.",
  internal_error: "Something went wrong on our side.",
  dependency_unavailable: "Part of Ledgerline is down just now.",
  dependency_timeout: "Part of Ledgerline is taking too long.",
  no_answer: "Ledgerline did not answer.",
};

export function explain(error) {
  if (error instanceof InputError) return error.message;
  if (!(error instanceof ApiError)) {
    reportError(error);
    return "Something went wrong on this page.";
  }
  const details = error.details.map(({ field, problem }) => `${field}: ${problem}.`);
  return WORDS[error.code] ?? [error.message || WORDS.internal_error, ...details].join(" ");
}
