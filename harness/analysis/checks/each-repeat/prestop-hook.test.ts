import { describe, expect, test } from "vitest";
import { earlierEventOf } from "../../../observe/hooks.js";
import { podEntry } from "../../../observe/summaries.js";
import { digestOf } from "../../digest/digest.js";
import { hookRunOf } from "../../facts/hook-run.js";
import { damage, examine, insert, record, without, type Written } from "../../testing/record.js";
import { AT, timeOf } from "../../testing/script.js";
import { inconclusive, PASS, summaryOf } from "../../testing/verdicts.js";

const OPAQUE = { settings: { preStop: { exec: ["/bin/deregister"] } } };
const DROPPED = inconclusive("1 pod (app-a-1) had used up the kubelet's limit of 25 events");

function unhealthy(written: Written, count: number, atMs = 1000) {
  const event = { type: "event", object: "a-1", reason: "Unhealthy", message: "" };
  return Array.from({ length: count }).reduce<Written>((all) => insert(all, "own", "kubernetes", atMs, event), written);
}

function ran(written: Written, forMs: number, code?: number, container = "container-0") {
  const add = (all: Written, type: string, atMs: number, more = {}) =>
    insert(all, "own", "kubernetes", atMs, {
      type,
      pod: "a-1",
      container,
      exec: `${container}-${forMs}`,
      runtimeAtMs: timeOf(1, atMs),
      ...more,
    });
  return add(add(written, "exec-started", AT.deletion + 100), "exec-ended", AT.deletion + 100 + forMs, { code });
}

describe("the kubelet's limit on events", () => {
  test("can have dropped FailedPreStopHook where Killing was the last to get through", () => {
    expect(summaryOf(unhealthy(record(OPAQUE), 24))).toEqual(DROPPED);
    expect(summaryOf(unhealthy(record(OPAQUE), 23))).toEqual(PASS);
  });

  test("is not reached by the probes that fail after the hook has ended", () => {
    expect(summaryOf(unhealthy(record(OPAQUE), 30, AT.deletion + 6000))).toEqual(PASS);
  });

  test.each([
    [60_000, DROPPED],
    [1_800_000, PASS],
  ])("counts events from %i ms before the recording, less what has been refilled", (ageMs, summary) => {
    const earlier = earlierEventOf(
      { involvedObject: { uid: "a-1" }, metadata: {}, count: 400, lastTimestamp: new Date(0) },
      ageMs,
    );
    expect(summaryOf(insert(record(OPAQUE), "own", "kubernetes", 0, earlier))).toEqual(summary);
  });

  test.each([
    ["there is no hook", record({ settings: { preStop: null } })],
    ["the hook is the kubelet's own sleep", record({ settings: { preStop: { sleep: 3 } } })],
    ["the signal came only when a sleep had ended", record()],
    ["the runtime saw the hook end well", ran(record(OPAQUE), 2500)],
  ])("does not matter where %s", (_, written) => {
    expect(summaryOf(unhealthy(written, 30))).toEqual(PASS);
  });

  test("matters where the signal cut a sleep short, or the only process was as short as a probe", () => {
    expect(summaryOf(unhealthy(record({ pod: { signalAfterMs: 200 } }), 30))).toEqual(DROPPED);
    expect(summaryOf(unhealthy(ran(record(OPAQUE), 50), 30))).toEqual(DROPPED);
  });
});

test("a hook that the runtime saw fail does not pass, even with no event", () => {
  expect(summaryOf(ran(record(OPAQUE), 50, 1))).toEqual(
    inconclusive("(app-a-1) had a preStop hook that seems to have failed"),
  );
  // That one was a probe.
  expect(summaryOf(ran(ran(record(OPAQUE), 50, 1), 2500))).toEqual(PASS);
});

describe("a native sidecar's hook", () => {
  const lifecycle = { preStop: { exec: { command: ["drain"] } } };
  const { hooks } = podEntry(
    { spec: { containers: [{ name: "app" }], initContainers: [{ name: "mesh", restartPolicy: "Always", lifecycle }] } },
    false,
  );
  const meshed = (script = {}) =>
    damage(record({ settings: { preStop: null }, ...script }), "own", "kubernetes", (entries) =>
      entries.map((entry) => (entry.type === "pod" ? { ...entry, hooks } : entry)),
    );

  test("passes with the kubelet's events, and not without them", () => {
    expect(summaryOf(meshed())).toEqual(PASS);
    const silent = without(meshed(), "own", "kubernetes", (entry) => entry.type === "event" && entry.object === "a-1");
    expect(summaryOf(silent)).toEqual(inconclusive("a failed hook cannot be ruled out"));
  });

  test("is not shown to have worked by the server's hook", () => {
    expect(summaryOf(unhealthy(ran(meshed({ settings: {} }), 3000), 30))).toEqual(DROPPED);
    expect(summaryOf(unhealthy(ran(meshed(), 3000, 0, "mesh"), 30))).toEqual(PASS);
  });

  test("is not taken for the server's, whose signal does not wait for it", () => {
    const written = ran(ran(meshed(), 7000, 137, "mesh"), 2000);
    const { stop } = examine(written).examined.shutdowns.find(({ pod }) => pod.uid === "a-1");
    expect(hookRunOf(digestOf(written.own), stop)?.endMs).toBe(timeOf(1, AT.deletion + 2100));
  });
});
