import http from "k6/http";

// Bodies and metric tags are off, which is k6 at its fastest.
export const options = {
  discardResponseBodies: true,
  systemTags: [],
  scenarios: {
    payments: {
      executor: "constant-arrival-rate",
      rate: Number(__ENV.RATE),
      duration: `${__ENV.DURATION}s`,
      preAllocatedVUs: Number(__ENV.USERS),
    },
  },
};

const url = __ENV.URL;
const body = __ENV.BODY;
const params = { headers: { "Content-Type": "application/json" } };

export default function () {
  http.post(url, body, params);
}
