import { expect, test } from "vitest";
import { outcomeOf, readOne } from "../testing/read.js";

const START = "2026-03-10T12:00:05.250Z";
const CLUSTER = "outbound|80||web.shop.svc.cluster.local";
const envoy = (answer, host = "10.0.0.1:80") =>
  `[${START}] "GET /a HTTP/2" ${answer} 0 91 30 - "192.0.2.1" "curl" "0f3a" "Shop.example:8443" "${host}"`;
const istio = (answer, cluster = CLUSTER) => `${envoy(answer)} ${cluster} - 10.96.0.5:80 192.0.2.1:4000 - default`;

test("Envoy logs the start, and its text names the service only by the authority", () => {
  expect(readOne(envoy("503 UF,URX"))).toEqual({
    startMs: Date.parse(START),
    errorMs: 0,
    service: "shop.example",
    status: 503,
    attempts: [{ address: "10.0.0.1:80", ending: "not-connected", status: 503, tookMs: 30 }],
  });
});

test.each([
  ["200 -", "answered"],
  ["200 DC", "answered"],
  ["101 UC", "answered"],
  ["503 -", "app-error"],
  ["503 URX", "app-error"],
  ["503 UC", "dropped"],
  ["200 UC", "dropped"],
  ["503 UR", "dropped"],
  ["502 UPE", "dropped"],
  ["200 UF", "not-connected"],
  ["504 UT", "timed-out"],
  ["408 SI", "timed-out"],
  ["0 DC", "abandoned"],
  ["503 UO", "gateway-error"],
])("%s with a pod is %s", (answer, outcome) => expect(outcomeOf(envoy(answer))).toBe(outcome));

test.each([
  ["503 UH", "no-pod"],
  ["503 -", "maybe-no-pod"],
  ["503 NC", "gateway-error"],
  ["404 NR", "handled"],
  ["0 DC", "handled"],
])("%s with no pod is %s", (answer, outcome) => expect(outcomeOf(envoy(answer, "-"))).toBe(outcome));

test.each([
  "503 UC",
  '503 UC "-"',
  '503 UC "-" "-"',
  '503 UC upstream_reset{connection_termination} - "TLS error: a b"',
])("Istio's versions have %s", (answer) =>
  expect(readOne(istio(answer))).toMatchObject({ service: CLUSTER, attempts: [{ ending: "dropped" }] }),
);

test.each([
  [istio('503 UF upstream_reset_before_response_started{connection_timeout} - "-"'), /^timed-out/],
  [istio('503 - via_upstream - "-"'), /^app-error-or-dropped/],
  [istio('500 - via_upstream - "-"'), /^app-error$/],
  [istio('200 - via_upstream - "-"', "inbound|8080||"), /inbound request/],
  [istio('0 - - - "-"').replace("GET /a HTTP/2", "- - -"), /TCP/],
  [envoy('200 - via_upstream - "-"'), /cut short/],
  [envoy("200 -").replace(/ "[^"]*"$/, ""), /cut short/],
])("%s is %s", (line, outcome) => expect(outcomeOf(line)).toMatch(outcome));

test("JSON can have numbers or strings, and null or a dash", () => {
  const fields = { start_time: START, protocol: "HTTP/2", response_flags: "-", upstream_host: "10.0.0.1:80" };
  const typed = { ...fields, response_code: 200, duration: 30, upstream_cluster: null, authority: "web:80" };
  const strings = { ...fields, response_code: "200", duration: "30", upstream_cluster: "-", ":authority": "web" };
  expect(readOne(JSON.stringify(typed))).toMatchObject({ service: "web", attempts: [{ status: 200, tookMs: 30 }] });
  expect(readOne(JSON.stringify(strings))).toEqual(readOne(JSON.stringify(typed)));
  expect(readOne(JSON.stringify({ ...typed, upstream_request_attempt_count: 3 })).unnamedRetries).toBe(2);
  expect(readOne(JSON.stringify({ ...typed, authority: "<b>?secret" })).service).toBe("");
  expect(outcomeOf(JSON.stringify({ ...typed, protocol: null, response_code: 0 }))).toMatch(/TCP/);
});
