// The built-in streams under k6. The probe writes the plan, and reads each request's start and end from the log.
import { scenario, vu } from "k6/execution";
import http from "k6/http";

const plan = JSON.parse(open(__ENV.PLAN));

const scenarioOf = ({ vus }) => ({
  executor: "constant-arrival-rate",
  rate: Math.round(plan.rate * 60),
  timeUnit: "1m",
  duration: "24h",
  preAllocatedVUs: vus,
  gracefulStop: "0s",
});

export const options = {
  discardResponseBodies: true,
  maxRedirects: 0,
  systemTags: [],
  scenarios: Object.fromEntries(plan.streams.map((stream, place) => [place, scenarioOf(stream)])),
};

const log = (type, fields) => console.log(JSON.stringify({ type, atMs: Date.now(), ...fields }));

export default function () {
  const stream = plan.streams[scenario.name];
  const { index, isDirect, picksEndpoint, connection, quick, slow, slowShare, skipEvery, upstreams } = stream;
  const turn = scenario.iterationInTest;
  const list = Math.random() < slowShare ? slow : quick;
  const request = list[(turn + Math.floor(turn / skipEvery)) % list.length];
  const { method, path, body, ok, isSlow, workMs, timeout, measuredAs, headers: own } = request;
  const id = `${plan.idStem}k${index}-${turn + 1}`;
  const headers = { ...own, "x-request-id": id };

  let target, link;
  if (picksEndpoint) target = http.get(`http://${plan.picker}`, { responseType: "text" }).body;
  if (connection === "keep-alive") link = isDirect ? vu.idInTest : turn % upstreams.length;
  if (!isDirect) headers["x-upstream"] = target ?? upstreams[turn % upstreams.length];
  if (!isDirect && isSlow) headers["x-slow"] = "1";
  if (isDirect && connection === "fresh") headers.connection = "close";

  log("start", { id, stream: index, workMs, target, link });
  const url = `http://${isDirect ? plan.service : plan.nginx}${path}`;
  const isMeasured = measuredAs !== undefined;
  const answer = http.request(method, url, body, { headers, timeout, responseType: isMeasured ? "binary" : "none" });
  const unframed = isMeasured ? { request: measuredAs, bytes: answer.body?.byteLength ?? 0 } : undefined;
  const { status, error, error_code: code } = answer;
  const connected = isDirect ? answer.remote_ip !== "" : undefined;
  log("end", { id, status, code, error, ok, connected, unframed, pod: answer.headers["X-Pod"] });
}
