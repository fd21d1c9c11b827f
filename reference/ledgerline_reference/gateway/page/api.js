// The gateway's API. Each call gives the envelope's data, or throws an ApiError.

// Longer than the gateway ever takes, whatever is broken behind it.
const TIMEOUT_MS = 10_000;

export class ApiError extends Error {
  constructor({ code, message, details = [] }, status = 0) {
    super(message);
    Object.assign(this, { code, details, status });
  }

  /** Whether the request certainly changed nothing. After any other error, it may have. */
  get refused() {
    return this.status >= 400 && this.status < 500 && this.code !== "request_in_progress";
  }
}

async function call(path, options = {}) {
  let response, envelope;
  try {
    response = await fetch(`/api${path}`, { ...options, signal: AbortSignal.timeout(TIMEOUT_MS) });
    envelope = await response.json();
  } catch (error) {
    throw new ApiError({ code: "no_answer", message: error.message });
  }
  if (!response.ok) throw new ApiError(envelope.error ?? {}, response.status);
  return envelope.data;
}

function post(path, body, headers = {}) {
  return call(path, {
    method: "POST",
    headers: { "Content-Type": "application/json", ...headers },
    body: JSON.stringify(body),
  });
}

function page(path, limit, cursor) {
  return call(`${path}?${new URLSearchParams(cursor ? { limit, cursor } : { limit })}`);
}

export const accounts = (cursor) => page("/accounts", 100, cursor);
export const account = (id) => call(`/accounts/${id}`);
export const history = (id, cursor) => page(`/accounts/${id}/transactions`, 15, cursor);
export const insights = (id) => call(`/accounts/${id}/insights`);
export const categories = async () => (await call("/categories")).items;
export const openAccount = (request) => post("/accounts", request);
export const pay = (payload, key) => post("/transactions", payload, { "Idempotency-Key": key });
