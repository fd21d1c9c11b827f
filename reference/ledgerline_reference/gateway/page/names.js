// The contract's rule for the names of holders and merchants.

import { InputError } from "./problems.js";

const MAX_CODE_POINTS = 200;

export function parseName(typed) {
  // Pasted text can bring tabs along, and the API takes no control characters.
  const name = typed.replace(/\p{Cc}/gu, " ").trim();
  if (!name) throw new InputError("Enter a name.");
  if ([...name].length > MAX_CODE_POINTS) {
    throw new InputError(`A name can have at most ${MAX_CODE_POINTS} characters.`);
  }
  return name;
}
