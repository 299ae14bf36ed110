import fc from "fast-check";
import { expect, test } from "vitest";
import { tell, type Story } from "../causes/testing/story.js";
import { examine, record } from "../testing/record.js";
import { LOSS, trialOf } from "../testing/script.js";
import { closedAt, exitedAt, users } from "../testing/users.js";
import { budgetFor, timelinesOf } from "./timeline.js";

const ROOMY = budgetFor([trialOf()]);
const LATER = { atMs: 20_000, to: "other", got: "answer" } as const;

// The disruption begins 1 ms before the pod is told to stop.
const oldPodIn = (story: Story) =>
  timelinesOf(tell({ ...story, requests: [...(story.requests ?? []), LATER] }).examined, ROOMY)[0].pods[0];
const phasesIn = (story: Story) =>
  oldPodIn(story)
    .phases.map(({ kind, fromMs }) => `${kind} ${fromMs - 1}`)
    .slice(1);

test("a pod's lane has its phases in order", () => {
  const story = {
    hook: { kind: "exec", fromMs: 100, toMs: 3000 },
    signalMs: 3000,
    closedMs: 6000,
    exit: { ms: 7000, code: 0 },
  };
  expect(phasesIn(story)).toEqual(["stopping 0", "hook 100", "draining 3000", "closed 6000", "ended 7000"]);
  expect(phasesIn({ exit: { ms: 8000, code: 137 } })).toEqual(["missed-signal 0", "ended 8000"]);
  expect(phasesIn({ step: "power-cut", offMs: 400 })).toEqual(["dead 0"]);
});

test("the hook of a user's pod ends when its signal is due, and not when its listener closes", () => {
  const written = users({ settings: { preStop: { sleep: 3 } } });
  const { examined } = examine(exitedAt(closedAt(written, "a", 16_000), "a", 17_000));
  const { phases, stopMs } = timelinesOf(examined, ROOMY)[0].pods.find(({ name }) => name === "app-a-1");
  expect(phases.slice(1).map(({ kind, fromMs }) => `${kind} ${fromMs - stopMs}`)).toEqual([
    "hook 0",
    "stopping 3000",
    "closed 6000",
    "ended 7000",
  ]);
});

test("the race runs from the listener's closing to the last new connection, if that was later", () => {
  const story = { signalMs: 100, exit: { ms: 8000, code: 0 }, requests: [{ atMs: 899, error: "ECONNREFUSED" }] };
  expect(oldPodIn({ ...story, closedMs: 200 }).race).toEqual({ fromMs: 201, toMs: 901 });
  expect(oldPodIn({ ...story, closedMs: 3000 }).race).toBeNull();
});

test("where not all repeats fit, the one that lost most is drawn", () => {
  const { examined } = examine(record({ second: { requests: [LOSS] } }));
  expect(timelinesOf(examined, { ...ROOMY, repeats: 1 }).map(({ repeat }) => repeat)).toEqual([2]);
});

test("marks keep every failure in their counts, however few there may be", () => {
  const request = fc.record({ atMs: fc.nat(30_000), error: fc.constantFrom("CLOSED", "ECONNREFUSED", undefined) });
  const property = fc.property(
    fc.array(request, { size: "medium" }),
    fc.integer({ min: 8, max: 40 }),
    (requests, limit) => {
      const { examined, result } = tell({ signalMs: 100, exit: { ms: 8000, code: 137 }, requests });
      const [{ failures }] = timelinesOf(examined, { ...ROOMY, failureMarks: limit });
      const drawn = {};
      for (const { cause, count } of failures) drawn[cause] = (drawn[cause] ?? 0) + count;
      expect(drawn).toEqual(result.causes);
      expect(failures.length).toBeLessThanOrEqual(limit);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 100 });
});
