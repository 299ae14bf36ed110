import { expect, test } from "vitest";
import { judge, record } from "../testing/record.js";
import { STREAM, type RequestScript } from "../testing/script.js";

const lost = (atMs: number, stream = STREAM.service): RequestScript => ({ atMs, stream, error: "502" });

// The steady streams succeed at each half second, and a request stands for the second until the next is due.
test.each([
  ["one failure is its slot in the schedule", [lost(12_000)], 1000],
  ["failures in a row add up", [lost(11_600), lost(12_000), lost(12_400)], 1800],
  ["a success ends it", [lost(12_400), lost(12_600)], 1000],
  ["streams do not add up", [lost(11_600), lost(12_400, STREAM.ingress)], 1000],
  [
    "another stream's success does not end it",
    [lost(11_600), { atMs: 11_800, stream: STREAM.ingress }, lost(12_000)],
    1400,
  ],
])("the longest outage: %s", (_, requests, outageMs) => {
  expect(judge(record({ requests })).longestOutageMs).toBe(outageMs);
});
