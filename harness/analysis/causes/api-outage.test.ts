import { expect, test } from "vitest";
import { append, record } from "../testing/record.js";
import { AT, KILLED, LOSS, timeOf } from "../testing/script.js";
import { fail, inconclusive, PASS, summaryOf } from "../testing/verdicts.js";

const OUTAGE = { type: "api-outage", fromMs: timeOf(1, AT.disruption), toMs: timeOf(1, AT.gone) };
const withOutage = (script = {}) => summaryOf(append(record(script), "round", "harness", OUTAGE));

test("an outage of the API server in which nothing went wrong raises no doubt", () => {
  expect(withOutage()).toEqual(PASS);
});

test("a loss or a stall during an outage is neither a failure nor a pass", () => {
  expect(withOutage({ requests: [LOSS] })).toEqual(inconclusive("API server was away in repeat 1"));
  expect(withOutage({ requests: [LOSS], trial: { maxErrors: 5 } }).verdict).toBe("inconclusive");
  expect(withOutage({ settlement: { outcome: "stalled", detail: "" } }).verdict).toBe("inconclusive");
});

test("an outage excuses neither a later loss nor a SIGKILL", () => {
  expect(withOutage({ second: { requests: [LOSS] } })).toEqual(fail());
  expect(withOutage({ pod: KILLED })).toEqual(fail(["sigkill"]));
});
