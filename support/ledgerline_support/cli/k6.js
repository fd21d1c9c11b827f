// Ledgerline's traffic mix, on a fixed schedule and with the thresholds of goal G7.
//
//   k6 run --no-usage-report mix.js
//   k6 run --no-usage-report -e GATEWAY_URL=http://localhost:8000 -e RATE=100 -e DURATION=5m mix.js
//
// It opens accounts of its own, and pays from those alone. It does not check the books or the
// consumers' backlogs, as G7 also does.
import execution from "k6/execution";
import http from "k6/http";

const contract = CONTRACT;

const gateway = (__ENV.GATEWAY_URL || contract.gateway).replace(/\/+$/, "");
const rate = Number(__ENV.RATE || contract.rate);

export const options = {
  // A slow stack must still get every request, so there are users enough for the longest answer.
  scenarios: {
    mix: {
      executor: "constant-arrival-rate",
      rate,
      duration: __ENV.DURATION || "30s",
      preAllocatedVUs: rate * 2,
      maxVUs: rate * contract.answerSeconds,
    },
  },
  thresholds: {
    "http_req_failed{scenario:mix}": ["rate==0"],
    "http_req_duration{scenario:mix}": [`p(95)<${contract.p95Ms}`],
    dropped_iterations: ["count==0"],
  },
};

function send(call, { id, body, key }) {
  const headers = { "Content-Type": "application/json" };
  if (key) headers[contract.keyHeader] = key;
  return http.request(call.method, gateway + call.path.replace("{id}", id), JSON.stringify(body), {
    headers,
    // Named by its route, or each account's URL would be a series of its own.
    tags: { name: `${call.method} ${call.path}` },
    timeout: `${contract.answerSeconds}s`,
    responseCallback: http.expectedStatuses(call.status),
  });
}

function prepare(call, changes) {
  const answer = send(call, { body: { ...call.body, ...changes } });
  if (answer.status !== call.status) {
    const seen = answer.status ? `${answer.status} ${answer.body}` : answer.error;
    execution.test.abort(`${call.method} ${gateway}${call.path} got ${seen}`);
  }
  return answer.json("data");
}

export function setup() {
  return Array.from({ length: contract.accounts }, () => {
    const { id } = prepare(contract.openAccount, {});
    prepare(contract.calls.deposit, { account_id: id, amount_minor: contract.funds });
    return id;
  });
}

export default function (accounts) {
  const number = execution.scenario.iterationInTest;
  const call = contract.calls[contract.deck[number % contract.deck.length]];
  const id = accounts[Math.floor(Math.random() * accounts.length)];
  if (!call.body) {
    send(call, { id });
    return;
  }
  const body = { ...call.body, account_id: id, amount_minor: 100 + (number % 20000) };
  if (body.category_id) body.category_id = 1 + (number % contract.categories);
  send(call, { body, key: number % 2 ? `k6-${number}` : null });
}
