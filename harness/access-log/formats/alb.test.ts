import { expect, test } from "vitest";
import { outcomeOf, readOne } from "../testing/read.js";

const END = Date.parse("2026-03-10T12:00:05.5Z");
const GROUP = "arn:aws:elasticloadbalancing:eu-west-1:000000000000:targetgroup/k8s-shop-web-1a/0f3a";
const oldest = (answer) =>
  `h2 2026-03-10T12:00:05.500000Z app/shop/0f3a 192.0.2.1:4000 ${answer} 90 150 "GET https://a.test:443/ HTTP/2.0" "curl" A-B TLSv1.3 ${GROUP} "Root=1-0f3a"`;
const line = (answer) =>
  `${oldest(answer)} "a.test" "-" 1 2026-03-10T12:00:05.000000Z "forward" "-" "-" "new" TID_0f3a`;

test("the start is the request's own time, or else the end less the durations", () => {
  const answer = "10.0.0.1:80 0.010 0.200 0.040 200 200";
  expect(readOne(line(answer))).toEqual({
    startMs: END - 500,
    errorMs: 0,
    service: "k8s-shop-web-1a",
    status: 200,
    attempts: [{ address: "10.0.0.1:80", ending: "answered", status: 200, tookMs: 500 }],
  });
  expect(readOne(oldest(answer)).startMs).toBe(END - 250);
});

test("an IPv6 address gets its brackets", () => {
  expect(readOne(line("fd00::1:80 0.000 0.200 0.000 200 200")).attempts[0].address).toBe("[fd00::1]:80");
});

test.each([
  ["10.0.0.1:80 0.000 0.200 0.000 502 502", "app-error"],
  ["10.0.0.1:80 -1 -1 -1 502 -", "no-answer"],
  ["10.0.0.1:80 0.001 0.200 -1 502 -", "dropped"],
  ["10.0.0.1:80 -1 -1 -1 504 -", "timed-out"],
  ["10.0.0.1:80 0.001 -1 -1 460 -", "abandoned"],
  ["- -1 -1 -1 503 -", "no-pod"],
  ["- -1 -1 -1 301 -", "handled"],
])("%s is %s", (answer, outcome) => expect(outcomeOf(line(answer))).toBe(outcome));
