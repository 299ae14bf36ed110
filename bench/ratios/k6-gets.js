// What a team would write: GETs at a steady rate, with k6's own handling of connections.
import http from "k6/http";

export const options = {
  discardResponseBodies: true,
  scenarios: {
    gets: {
      executor: "constant-arrival-rate",
      rate: Number(__ENV.RATE),
      duration: `${__ENV.SECONDS}s`,
      preAllocatedVUs: 20,
      maxVUs: 200,
    },
  },
};

export default function () {
  http.get(__ENV.URL);
}

export function handleSummary({ metrics }) {
  // `passes` counts the requests for which "it failed" is true.
  const counts = { sent: metrics.http_reqs.values.count, failed: metrics.http_req_failed.values.passes };
  return { stdout: `\n${JSON.stringify(counts)}\n` };
}
