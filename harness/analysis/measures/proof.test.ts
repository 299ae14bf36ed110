import { expect, test } from "vitest";
import { judge, record } from "../testing/record.js";
import { LOSS, trialOf } from "../testing/script.js";

const INGRESS = "your own ingress or load balancer";

test("counts what stopping pods were working on at their signal", () => {
  const requests = [
    { atMs: 9500, workMs: 4000, pod: "a" },
    { atMs: 12_950, pod: "b" },
    { atMs: 6000, workMs: 6000, pod: "a" },
    { atMs: 13_100, workMs: 4200, pod: "a" },
    { atMs: 9500, workMs: 5000, pod: "new" },
  ] as const;
  expect(judge(record({ requests: [...requests] })).proof).toMatchObject({
    inFlightAtSignal: 2,
    longestRequestMs: 4000,
    untested: [INGRESS],
  });
});

test.each([
  [1, 0.95],
  [2, 0.776],
  [10, 0.259],
])("after %i clean repeats the chance of a loss is below %f", (repeat, chance) => {
  expect(judge(record({ trial: { repeat } })).proof?.lossChanceBelow).toBeCloseTo(chance, 3);
});

test("claims no bound where maxErrors allowed a loss", () => {
  expect(judge(record({ requests: [LOSS], trial: { maxErrors: 1 } })).proof?.lossChanceBelow).toBe(1);
});

test.each([
  ["fresh", "kept-alive connections, since none was open to a stopping pod"],
  ["keep-alive", "new connections, since no stream opened any"],
] as const)("says what short requests on %s connections leave untested", (connection, untested) => {
  const { traffic } = trialOf();
  const streams = traffic.streams.map(({ via }) => ({ via, connection }));
  expect(judge(record({ trial: { traffic: { ...traffic, streams } } })).proof?.untested).toEqual([
    "the drain, since no request was in flight at the signal",
    untested,
    INGRESS,
  ]);
});
