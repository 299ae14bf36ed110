import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { STEPS } from "../../model/disruptions.js";
import { damage, insert, judge, record, until, without } from "../testing/record.js";
import { AT, KILLED, LOSS, NODE, STREAM, timeOf, under } from "../testing/script.js";
import { fail, inconclusive, isCause, PASS, summaryOf } from "../testing/verdicts.js";

// A restart of the gateway stops none of these pods. analysis/gateway.test.ts has its cases.
const DISRUPTIONS = [
  ...STEPS.filter((step) => step !== "gateway-restart"),
  "drain+poweroff",
  "drain+power-cut",
] as const;
const LONG_GRACE = { graceSeconds: 30 };
const AFTER_RESTORE_MS = AT.end + 10_000;

const exitAt = (atMs, code) => ({
  type: "container-exit",
  pod: "a-1",
  container: "container-0",
  code,
  exitedAtMs: timeOf(1, atMs),
});
const event = (reason) => ({ type: "event", object: "a-1", reason, message: "" });
const messageOf = (written) => judge(written).findings.findLast(({ id }) => !isCause(id))?.message;

test.each(DISRUPTIONS)("%s passes when nothing is lost, and fails on one loss", (disruption) => {
  const terminations = disruption === "rollout" ? 4 : 2;
  expect(summaryOf(record(under(disruption)))).toEqual(PASS);
  expect(judge(record(under(disruption)))).toMatchObject({ disruption, repeats: 2, terminations });
  expect(summaryOf(record(under(disruption, { second: { requests: [LOSS] } })))).toEqual(fail());
});

test.each(DISRUPTIONS)("%s of a pod that had no traffic proves nothing", (disruption) => {
  expect(summaryOf(record(under(disruption, { pod: { servesUntilMs: 4000 } })))).toEqual(inconclusive("no traffic"));
});

test.each(["delete", "force-delete", "scale-in", "drain", "poweroff"] as const)("%s needs the exit", (step) => {
  expect(summaryOf(record(under(step, { pod: KILLED })))).toEqual(fail(["sigkill"]));
  expect(summaryOf(record(under(step, { pod: { exits: [{ code: 0 }, null] } })))).toEqual(inconclusive("no exit code"));
});

describe.each(["force-delete", "poweroff"] as const)("the runtime's exits under %s", (step) => {
  test("do not include a crash before the disruption", () => {
    const crashed = (pod, code) => insert(record(under(step, { pod })), "own", "kubernetes", 500, exitAt(500, code));
    expect(summaryOf(crashed({ exits: [null] }, 1))).toEqual(inconclusive("no exit code"));
    expect(summaryOf(crashed({ exits: [null] }, 137))).toEqual(inconclusive("no exit code"));
    expect(summaryOf(crashed({}, 137))).toEqual(PASS);
  });

  test("keep a kill that a restart follows", () => {
    const written = insert(record(under(step)), "own", "kubernetes", 14_000, exitAt(14_000, 137));
    expect(summaryOf(written)).toEqual(fail(["sigkill"]));
  });
});

test("a force delete that kills within the grace period is blamed for it", () => {
  expect(judge(record(under("force-delete", { pod: KILLED, settings: LONG_GRACE }))).findings).toMatchObject([
    {
      message: expect.stringContaining("after 7.5 s of a grace period of 30 s: a force delete does not wait"),
      fix: "Delete pods without --force.",
    },
  ]);
});

describe("a blocked drain", () => {
  const blocked = (budgets, more = {}) => ({
    pod: null,
    settlement: { outcome: "blocked", budgets, detail: "Cannot evict pod." } as const,
    ...more,
  });

  test.each(["drain", "drain+poweroff"] as const)("fails %s, and names the budget", (disruption) => {
    const written = record(under(disruption, blocked(["checkout"])));
    expect(summaryOf(written)).toEqual(fail(["drain-blocked"], "blocked in repeat 1"));
    expect(messageOf(written)).toMatch(/PodDisruptionBudget checkout\. .*\nCannot evict pod\.$/);
  });

  test("by two budgets has its own fix", () => {
    expect(judge(record(under("drain", blocked(["one", "two"])))).findings).toMatchObject([
      { message: expect.stringContaining("Budgets one and two"), fix: "Let only one budget select each pod." },
    ]);
  });

  test("on an overloaded machine is inconclusive", () => {
    const written = record(under("drain", blocked(["app"], { control: [{ atMs: 12_000, tookMs: 3000 }] })));
    expect(summaryOf(written)).toEqual(inconclusive("was blocked", "overloaded"));
  });
});

describe("poweroff", () => {
  const refused = { atMs: 15_000, stream: STREAM.ingress, error: "502" };

  test("that loses new connections while the endpoint is ready says so", () => {
    const written = record(under("poweroff", { requests: [refused], clockOffsetsMs: [30_000] }));
    expect(summaryOf(written)).toEqual(fail(["endpoints-stayed-ready"]));
    expect(messageOf(written)).toMatch(/1 of 2 pods stayed ready for up to 8 s of it\. 1 request on new/);
  });

  test("says so where an endpoint stayed ready long after its node was off", () => {
    const written = record(under("poweroff", { requests: [refused] }));
    const withdrawnLate = damage(written, "own", "kubernetes", (entries) =>
      entries.map((entry) => (entry.type === "endpoints" ? { ...entry, atMs: entry.atMs + 6000 } : entry)),
    );
    expect(messageOf(written)).not.toContain("until it is evicted");
    expect(messageOf(withdrawnLate)).toMatch(/ready for up to 14 s .* until it is evicted/);
    // That was after the wait for it had ended, so restoring the node may have done it.
    expect(judge(withdrawnLate).recoveries[0].endpointsGoneMs).toBeNull();
  });

  test.each([
    ["on a kept-alive connection", { stream: STREAM.service, error: "CLOSED" }],
    ["that a deletion would have routed there too", { atMs: AT.deletion + 500 }],
    ["after the withdrawal", { atMs: AT.gone + 500 }],
    ["that another pod answered", { pod: "new" } as const],
  ])("does not blame the endpoint for a loss %s", (_, change) => {
    expect(summaryOf(record(under("poweroff", { requests: [{ ...refused, ...change }] })))).toEqual(fail());
  });

  test("tells the node's budget from the pod's grace period", () => {
    const killed = (settings) => messageOf(record(under("poweroff", { pod: KILLED, settings })));
    expect(killed(LONG_GRACE)).toContain("after 7.5 s of a grace period of 30 s: the node's shutdown budget had run");
    expect(killed({ graceSeconds: 7 })).toContain("when the grace period of 7 s had run out");
  });

  test("blames the budget where only the API shows a kill, and the node was off within the grace period", () => {
    const written = record(under("poweroff", { pod: { exits: [null] }, settings: LONG_GRACE }));
    const state = written.own.kubernetes.find(({ type }) => type === "pod");
    const containers = [{ name: "container-0", restarts: 0, exit: { code: 137, reason: "Error", finishedAt: "" } }];
    const reported = insert(written, "own", "kubernetes", 0, { ...state, atMs: timeOf(1, 17_000), containers });
    expect(messageOf(reported)).toContain("within 8 s of a grace period of 30 s: the node's shutdown budget");
  });

  test("counts a critical pod's grace period from its own turn", () => {
    const pod = { ...KILLED, priority: 2_000_000_000, killingAfterMs: 4000, signalAfterMs: 7000 };
    expect(messageOf(record(under("poweroff", { pod })))).toContain("after 3.5 s of a grace period of 8 s: the node's");
  });

  test.each([
    ["before the disruption", 500],
    ["once the node is back", AFTER_RESTORE_MS],
  ])("does not take an event from %s to show that the hook ran", (_, atMs) => {
    const silent = without(
      record(under("poweroff")),
      "own",
      "kubernetes",
      ({ type, repeat }) => type === "event" && repeat === 1,
    );
    expect(summaryOf(insert(silent, "own", "kubernetes", atMs, event("Killing")))).toEqual(inconclusive("no event"));
  });

  test("believes a failed hook whose event trails the node's end", () => {
    const written = record(under("poweroff", { pod: { hookFailedAfterMs: AT.gone - AT.deletion + 300 } }));
    expect(summaryOf(written)).toEqual(fail(["hook-failed"]));
  });
});

test.each(["poweroff", "power-cut"] as const)("clearing pods away after a %s is not held against them", (step) => {
  let written = record(under(step));
  for (const entry of [event("FailedPreStopHook"), exitAt(AFTER_RESTORE_MS, 137)]) {
    written = insert(written, "own", "kubernetes", AFTER_RESTORE_MS, entry);
  }
  expect(summaryOf(written)).toEqual(PASS);
});

describe("a chain", () => {
  const chain = record(under("drain+poweroff"));

  test.each(["cordon", "poweroff", "off"])("does not pass without the node's %s", (action) => {
    const written = without(chain, "round", "harness", (entry) => entry.repeat === 2 && entry.action === action);
    const step = action === "cordon" ? "drain" : "poweroff";
    expect(summaryOf(written)).toEqual(inconclusive(`nothing shows that the ${step} of repeat 2 took place`));
  });

  test("has not run to its end when only its first step has", () => {
    const written = without(chain, "own", "harness", ({ atMs }) => atMs === timeOf(2, AT.gone + 5000));
    expect(summaryOf(written)).toEqual(inconclusive("Only 1 of 2 repeats ran to the end"));
    expect(judge(written).repeats).toBe(1);
  });

  test("fails on a loss in its second step", () => {
    const requests = [{ ...LOSS, atMs: AT.gone + 2500 }];
    expect(summaryOf(record(under("drain+poweroff", { requests })))).toEqual(fail());
  });

  test.each(["delete+poweroff", "drain+delete"] as const)("%s must find a pod for its second step", (disruption) => {
    expect(summaryOf(record(under(disruption, { trial: { repeat: 1 } })))).toEqual(
      inconclusive("found no pod to stop"),
    );
  });
});

describe("a prevented repeat", () => {
  const detail = `The kubelet on ${NODE} holds no inhibitor lock.`;
  const preventedAt = (repeat, script = {}) => {
    const before = until(record(under("poweroff", script)), repeat, -1);
    const written = insert(before, "own", "harness", AFTER_RESTORE_MS, { type: "prevented", repeat, detail });
    return insert(written, "own", "harness", AFTER_RESTORE_MS, { type: "phase", repeat, phase: "done" });
  };

  test.each([1, 2])("%i is the one reason, which `any` does not excuse", (repeat) => {
    expect(judge(preventedAt(repeat, { trial: { expect: { verdict: "any", because: [] } } }))).toMatchObject({
      outcome: "inconclusive",
      inconclusiveReasons: [detail],
      repeats: repeat - 1,
    });
  });

  test("does not undo an earlier failure", () => {
    expect(summaryOf(preventedAt(2, { requests: [LOSS] }))).toEqual(fail([], detail));
  });
});

describe("whatever the disruption", () => {
  const QUICK = { seed: 1, numRuns: 100 };
  const disruption = fc.constantFrom(...DISRUPTIONS);

  test("a pass needs every injection, settlement and action on the node", () => {
    for (const written of DISRUPTIONS.map((name) => record(under(name)))) {
      for (const folder of ["own", "round"] as const) {
        for (const lost of written[folder].harness) {
          const { verdict } = judge(without(written, folder, "harness", (entry) => entry === lost));
          expect(verdict, `${written.trial.disruption} without ${JSON.stringify(lost)}`).toBe("inconclusive");
        }
      }
    }
  });

  test("a clean run that is stopped early is inconclusive", () => {
    const property = fc.property(disruption, fc.constantFrom(1, 2), fc.nat(AT.end - 1), (name, repeat, atMs) => {
      expect(judge(until(record(under(name)), repeat, atMs))).toMatchObject({ verdict: "inconclusive", findings: [] });
    });
    fc.assert(property, QUICK);
  });

  test("the offset between the clocks changes nothing", () => {
    const offset = fc.integer({ min: -30_000, max: 30_000 });
    const script = { pod: KILLED, settings: LONG_GRACE, requests: [{ ...LOSS, stream: STREAM.ingress, error: "502" }] };
    const property = fc.property(disruption, fc.tuple(offset, offset), (name, clockOffsetsMs) => {
      expect(judge(record(under(name, { ...script, clockOffsetsMs })))).toEqual(judge(record(under(name, script))));
    });
    fc.assert(property, QUICK);
  });
});
