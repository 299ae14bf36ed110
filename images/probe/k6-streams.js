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
  const { index, via, connection, quick, held, heldShare, upstreams } = plan.streams[scenario.name];
  const turn = scenario.iterationInTest;
  const menu = Math.random() < heldShare ? held : quick;
  const { method, path, body, ok, isSlow, workMs, timeout, measuredAs, headers: own } = menu[turn % menu.length];
  const id = `${plan.idStem}k${index}-${turn + 1}`;
  const headers = { ...own, "x-request-id": id };

  let target, link;
  if (via === "ingress") target = http.get(`http://${plan.picker}`, { responseType: "text" }).body;
  if (connection === "keep-alive") link = via === "service" ? vu.idInTest : turn % upstreams.length;
  if (via !== "service") headers["x-upstream"] = target ?? upstreams[turn % upstreams.length];
  if (via !== "service" && isSlow) headers["x-slow"] = "1";
  if (via === "service" && connection === "fresh") headers.connection = "close";

  log("start", { id, stream: index, workMs, target, link });
  const url = `http://${via === "service" ? plan.service : plan.nginx}${path}`;
  const isMeasured = measuredAs !== undefined;
  const answer = http.request(method, url, body, { headers, timeout, responseType: isMeasured ? "binary" : "none" });
  const unframed = isMeasured ? { request: measuredAs, bytes: answer.body?.byteLength ?? 0 } : undefined;
  const { status, error, error_code: code } = answer;
  const connected = via === "service" ? answer.remote_ip !== "" : undefined;
  log("end", { id, status, code, error, ok, connected, unframed, pod: answer.headers["X-Pod"] });
}
