import { expect, test } from "vitest";
import { insert, judge, record } from "../testing/record.js";
import { AT, NODE, STREAM, under } from "../testing/script.js";

const cut = (script = {}) => record(under("power-cut", script));
const timedOut = (atMs) => ({ atMs, stream: STREAM.service, error: "TIMEOUT" });

test("a power cut's times count from the cut, and what was not seen is null", () => {
  let written = cut({ requests: [timedOut(11_000), timedOut(19_000)] });
  const state = written.own.kubernetes.find(({ type }) => type === "pod");
  for (const [folder, source, atMs, entry] of [
    ["round", "kubernetes", 18_500, { type: "node", name: "another", ready: false, status: "Unknown" }],
    ["round", "kubernetes", 19_500, { type: "node", name: NODE, ready: false, status: "Unknown" }],
    ["round", "harness", 20_000, { type: "node-action", node: NODE, action: "out-of-service" }],
    ["own", "kubernetes", 20_500, { type: "pod", pod: "a-1", node: NODE, gone: true, containers: state.containers }],
    ["own", "harness", 21_000, { type: "routes-dropped", count: 7 }],
  ] as const) {
    written = insert(written, folder, source, atMs, entry);
  }
  const both = { node: NODE, nodeOffMs: 8000, endpointsGoneMs: 8000 };
  const seen = { nodeUnknownMs: 9500, taintedMs: 10_000, podsGoneMs: 10_500, staleRoutes: 7 };
  const unseen = { nodeUnknownMs: null, taintedMs: null, podsGoneMs: null, staleRoutes: null };
  expect(judge(written).recoveries).toEqual([
    { repeat: 1, ...both, ...seen, trafficCleanMs: 9000 },
    { repeat: 2, ...both, ...unseen, trafficCleanMs: 0 },
  ]);
});

test.each([
  ["the repeat did not settle", { settlement: { outcome: "unfinished", detail: "" } }],
  ["one stream's last request failed", { requests: [timedOut(AT.end - 400), { atMs: AT.end - 300, stream: 1 }] }],
])("traffic is not called clean where %s", (_, script) => {
  expect(judge(cut(script)).recoveries[0].trafficCleanMs).toBeNull();
});

test.each(["drain", "drain+poweroff"] as const)("%s leaves no pod on a node that is off to recover from", (name) => {
  expect(judge(record(under(name))).recoveries).toEqual([]);
});
