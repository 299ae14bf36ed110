import fc from "fast-check";
import { expect, test } from "vitest";
import { damage, insert, judge, record, type Written } from "../testing/record.js";
import { AT, LOSS, STREAM, timeOf, type Script } from "../testing/script.js";
import { fail, inconclusive, PASS, summaryOf } from "../testing/verdicts.js";

const MISROUTED = { atMs: 14_000, stream: STREAM.ingress, error: "502" };
const STALE = "1 request failed on the ingress path while drainlab's own routes were out of date";

/** A watch that is blind from `fromMs`, and sees again at `toMs` unless that is null. */
function blind(script: Script, { watch = "endpointslices", fromMs = 9000, toMs = 16_000, missed = true } = {}) {
  const sinceMs = timeOf(1, fromMs) - (script.clockOffsetsMs?.[0] ?? 0);
  const written = record({ ...script, trial: { repeat: 1, ...script.trial } });
  const atMs = sinceMs - timeOf(1, 0);
  const begun = insert(written, "own", "harness", atMs + 1, { type: "blind", watch, sinceMs, cause: "" });
  return toMs === null
    ? begun
    : insert(begun, "own", "harness", atMs + toMs - fromMs + 1, { type: "sighted", watch, missed });
}

test.each([
  ["missed a change", {}],
  ["never saw again", { toMs: null }],
])("what the ingress path lost while its routes' watch %s is inconclusive", (_, span) => {
  expect(summaryOf(blind({ requests: [MISROUTED] }, span))).toEqual(inconclusive(STALE));
});

test("a loss is excused whatever the clock offset, and for as long as an injected lag keeps the old routes", () => {
  expect(summaryOf(blind({ requests: [MISROUTED], clockOffsetsMs: [-30_000] }))).toEqual(inconclusive(STALE));
  const lagging = blind({ requests: [MISROUTED] }, { toMs: 12_000 });
  lagging.trial.traffic.lag = { routeSeconds: 3, registerSeconds: 0 };
  expect(summaryOf(lagging)).toEqual(inconclusive(STALE));
});

test.each([
  ["through the Service, whose routes are not ours", LOSS, {}],
  ["before it", MISROUTED, { fromMs: 15_000 }],
  ["after it", MISROUTED, { toMs: 13_000 }],
  ["where nothing was missed", MISROUTED, { missed: false }],
  ["where it is another watch", MISROUTED, { watch: "events" }],
])("an interrupted watch does not excuse a loss %s", (_, loss, span) => {
  expect(summaryOf(blind({ requests: [loss] }, span))).toEqual(fail());
});

test("an interrupted watch does not excuse a loss at a pod that was ready all along", () => {
  const aimed = damage(blind({ requests: [MISROUTED] }), "own", "probe", (entries) =>
    entries.map((it) => (it.type === "start" && it.atMs === timeOf(1, 14_000) ? { ...it, target: "10.0.1.3:80" } : it)),
  );
  const address = "10.0.1.3";
  const ready = [
    { type: "pod", pod: "new-1", name: "new", address, ready: true, containers: [] },
    { type: "endpoints", endpoints: [{ pod: "new-1", address, ready: true }] },
  ].reduce((written: Written, entry) => insert(written, "own", "kubernetes", 0, entry), aimed);
  expect(summaryOf(ready)).toEqual(fail());
  const withdrawn = insert(ready, "own", "kubernetes", 15_000, { type: "endpoints", endpoints: [] });
  expect(summaryOf(withdrawn)).toEqual(inconclusive(STALE));
});

test("an outage in which nothing was missed still passes", () => {
  expect(summaryOf(blind({}, { missed: false }))).toEqual(PASS);
});

test("a rollout is not called stalled while its watch is interrupted", () => {
  const script = { settlement: { outcome: "stalled", detail: "No new pod got ready." } } as const;
  expect(summaryOf(blind(script, { watch: "pods", toMs: null }))).toEqual(
    inconclusive("Only 0 of 1 repeat", "looked stalled"),
  );
  expect(summaryOf(blind(script, { watch: "pods" }))).toEqual(fail(["rollout-stalled"], "Only 0 of 1 repeat"));
});

test("no interrupted watch turns a loss into a pass", () => {
  const time = fc.integer({ min: AT.disruption, max: AT.end - 1000 });
  const property = fc.property(time, time, fc.option(time), fc.boolean(), (atMs, fromMs, toMs, missed) => {
    const written = blind(
      { requests: [{ ...MISROUTED, atMs }] },
      { fromMs, toMs: toMs && Math.max(toMs, fromMs), missed },
    );
    expect(judge(written).verdict).not.toBe("pass");
  });
  fc.assert(property, { seed: 410, numRuns: 50 });
});
