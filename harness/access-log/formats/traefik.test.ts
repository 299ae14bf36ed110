import { expect, test } from "vitest";
import { outcomeOf, readOne } from "../testing/read.js";

const AT = Date.parse("2026-03-10T12:00:05Z");
const json = (fields) => JSON.stringify({ StartUTC: "2026-03-10T12:00:05.25Z", ServiceAddr: "10.0.0.1:80", ...fields });
const common = (agent) =>
  `192.0.2.1 - - [10/Mar/2026:17:30:05 +0530] "GET /a HTTP/2.0" 502 11 "-" "${agent}" 7 "web@kubernetes" "h2c://10.0.0.1:80" 2000ms`;

test("the common format logs the start, in whole seconds", () => {
  expect(readOne(common("-"))).toEqual({
    startMs: AT + 500,
    errorMs: 500,
    service: "web@kubernetes",
    status: 502,
    attempts: [{ address: "10.0.0.1:80", ending: "no-answer", status: 502, tookMs: 2000 }],
  });
});

test("a line of the common format that can be read in two ways is not read", () => {
  expect(outcomeOf(common('a HTTP/2.0" 200 9 "-" "b'))).toMatch(/imitates/);
  expect(outcomeOf(common('a [01/Jan/2020:00:00:00 +0000] "b'))).toMatch(/imitates/);
});

test("JSON needs only a time, a status and an address", () => {
  expect(readOne(json({ DownstreamStatus: 200, RetryAttempts: 2 }))).toEqual({
    startMs: AT + 250,
    errorMs: 0,
    service: "",
    status: 200,
    attempts: [{ address: "10.0.0.1:80", ending: "answered", status: 200, tookMs: 0 }],
    unnamedRetries: 2,
  });
  const byEnd = json({ DownstreamStatus: 200, StartUTC: undefined, time: "2026-03-10T13:00:05+01:00", Duration: 2e9 });
  expect(readOne(byEnd)).toMatchObject({ startMs: AT - 1500, errorMs: 500 });
});

test.each([
  [{ DownstreamStatus: 502 }, "no-answer"],
  [{ DownstreamStatus: 502, RequestContentSize: 2 }, "dropped"],
  [{ DownstreamStatus: 502, DownstreamContentSize: 11, origin_Date: "today" }, "app-error"],
  [{ DownstreamStatus: 502, DownstreamContentSize: 900, OriginStatus: 502, OriginContentSize: 11 }, "no-answer"],
  [{ DownstreamStatus: 500, DownstreamContentSize: 21 }, "app-error-or-dropped"],
  [{ DownstreamStatus: 101, OriginStatus: 0 }, "answered"],
  [{ DownstreamStatus: 503, DownstreamContentSize: 19, ServiceAddr: undefined }, "no-pod"],
  [{ DownstreamStatus: 503, ServiceAddr: undefined }, "maybe-no-pod"],
  [{ DownstreamStatus: 404, RouterName: "api@internal", ServiceAddr: undefined }, "handled"],
  [{ DownstreamStatus: 502, ServiceAddr: undefined }, "Traefik's JSON without the field ServiceAddr"],
  [
    { DownstreamStatus: 200, OriginStatus: 200, ServiceAddr: undefined },
    "Traefik's JSON without the field ServiceAddr",
  ],
  [{ DownstreamStatus: 200, StartUTC: "2026-03-10T12:00:05" }, "its time is no date"],
])("%j is %s", (fields, outcome) => expect(outcomeOf(json(fields))).toBe(outcome));
