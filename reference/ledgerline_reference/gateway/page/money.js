// Amounts as people write them, to and from whole cents. No fraction is ever held in a float.

import { InputError } from "./problems.js";

const MAX_AMOUNT_MINOR = 10n ** 12n;

const PLAIN = /^(?<whole>\d*)(?:[.,](?<cents>\d{1,2}))?$/;
// Thousands separators are certain only beside a different decimal mark: 1,234.50 or 1.234,50.
const GROUPED = /^(?<whole>[1-9]\d{0,2}([., ])\d{3}(?:\2\d{3})*)(?!\2)[.,](?<cents>\d{1,2})$/;
const AMBIGUOUS = /^[1-9]\d{0,2}[.,]\d{3}$/;

export function parseAmount(typed) {
  const text = typed.trim();
  if (AMBIGUOUS.test(text)) {
    throw new InputError(
      `“${text}” can be read in two ways. ` +
        `Write ${text.replace(/[.,]/, "")}, or use at most two decimals.`,
    );
  }
  const match = text && (PLAIN.exec(text) ?? GROUPED.exec(text));
  if (!match) throw new InputError("Enter an amount such as 12.50, with at most two decimals.");

  const { whole, cents = "" } = match.groups;
  const minor = BigInt(whole.replace(/\D/g, "") + cents.padEnd(2, "0"));
  if (minor === 0n) throw new InputError("The smallest amount is 0.01.");
  if (minor > MAX_AMOUNT_MINOR) {
    throw new InputError(`The largest amount is ${formatMoney(MAX_AMOUNT_MINOR)}.`);
  }
  return Number(minor);
}

/** 1250 as "12.50". */
export function decimal(minor) {
  const digits = String(minor).replace("-", "").padStart(3, "0");
  return `${minor < 0 ? "-" : ""}${digits.slice(0, -2)}.${digits.slice(-2)}`;
}

/** 1250 as "€12.50", or as a bare number if the currency is not known. */
export function formatMoney(minor, currency, signDisplay = "auto") {
  const style = currency ? { style: "currency", currency } : { minimumFractionDigits: 2 };
  // Given a string, Intl formats it exactly.
  return new Intl.NumberFormat("en", { ...style, signDisplay }).format(decimal(minor));
}
