import fc from "fast-check";
import { expect, test } from "vitest";
import { failing, neverReady, passing, shutdown, SIGNAL_IGNORED, stream } from "../report/testing/results.js";
import { renderTune } from "../report/tune.js";
import { resultOf, withoutSecrets } from "./result.js";
import { search } from "./search.js";

const START = { preStopSeconds: 0, graceSeconds: 30, minReadySeconds: 0, canWait: true };
const finding = (id) => ({ id, severity: "error", message: `${id}.`, fix: `Mend ${id}.` });

/** The trial of a server that listens on for a while after its signal, and then drains. */
const server =
  ({ lagMs = 900, listensMs = 100, drainMs = 2000, breaksKeptAlive = false } = {}) =>
  ({ variant, change, repeat }, { start }) => {
    const { preStopSeconds, graceSeconds } = { ...start, ...change };
    const waitMs = preStopSeconds * 1000;
    const [isEarly, isKilled] = [waitMs + listensMs < lagMs, waitMs + drainMs > graceSeconds * 1000];
    const ids = [isEarly && "routed-after-close", isKilled && "sigkill", breaksKeptAlive && "cut-in-flight"].filter(
      Boolean,
    );
    return (ids.length > 0 ? failing : passing)({
      id: variant,
      variant,
      repeats: repeat,
      findings: ids.map(finding),
      streams: [
        stream(breaksKeptAlive ? { CLOSED: 3 } : {}, { connection: "keep-alive" }),
        stream(isEarly ? { 502: 9 } : {}, { via: "ingress" }),
      ],
      shutdowns: [
        shutdown({
          routeLagMs: lagMs,
          listenerClosedMs: waitMs + listensMs,
          ...(isKilled ? { exitMs: graceSeconds * 1000, exitCode: 137 } : { exitMs: waitMs + drainMs }),
        }),
      ],
    });
  };

function tune(trialOf, changes = {}) {
  const goal = { start: START, lag: undefined, longestRequestSeconds: undefined, ...changes };
  const [steps, trials] = [search(goal, 10), []];
  let step = steps.next();
  while (!step.done) {
    const results = step.value.map((attempt) => trialOf(attempt, goal));
    trials.push(...results);
    step = steps.next(results);
  }
  const run = { complete: true, trials, cluster: { kubernetesVersion: "v1.34.3" } };
  return resultOf({ goal, conclusion: () => step.value, patchFor: (setting) => ({ ...setting }) }, run);
}

/** The same server, but for one variant. */
const except =
  (variant, other, usual = server()) =>
  (attempt, goal) =>
    attempt.variant.startsWith(variant)
      ? { ...other(attempt, goal), id: attempt.variant, variant: attempt.variant }
      : usual(attempt, goal);

test("covers the measured lag with a margin, and prints before and after", () => {
  const result = tune(server({ lagMs: 6100 }));
  expect(result).toMatchObject({
    outcome: "fixed",
    exitCode: 0,
    recommendation: { preStopSeconds: 9, graceSeconds: 39 },
    measured: { routeLagMs: 6100, drainMs: 2000 },
    margins: { preStopSeconds: 2, graceSeconds: 28 },
  });
  const text = renderTune(result, [], { color: false });
  expect(text).toMatch(/ingress fresh +9 of 300 requests lost +0 of 300/);
  expect(text).toContain("Proves: 10 repeats lost nothing");
  expect(text).toContain("The numbers hold for the cluster and the lag");
});

test("a server that listens on for long enough needs no hook", () => {
  expect(tune(server({ listensMs: 5000, drainMs: 6000 })).recommendation).toEqual({
    preStopSeconds: 0,
    graceSeconds: 30,
  });
});

test("warns when it shortens a hook", () => {
  const { recommendation, notes } = tune(server(), { start: { ...START, preStopSeconds: 15 } });
  expect(recommendation.preStopSeconds).toBe(2);
  expect(notes.join()).toContain("shorter than your 15 s");
});

test("raises a grace period that the drain outlasts, and lowers one only to a stated longest request", () => {
  expect(tune(server({ drainMs: 40_000 })).recommendation.graceSeconds).toBe(2 + 40 + 8);
  expect(tune(server(), { longestRequestSeconds: 5 }).recommendation.graceSeconds).toBe(2 + 6 + 3);
});

test("proposes minReadySeconds against a register lag, and never lowers it", () => {
  const lag = { routeSeconds: 0, registerSeconds: 10 };
  expect(tune(server(), { lag }).recommendation.minReadySeconds).toBe(12);
  expect(tune(server(), { lag, start: { ...START, minReadySeconds: 60 } }).recommendation.minReadySeconds).toBe(60);
});

test("gives the patch that fixes one path, with what the app must do about the other", () => {
  const result = tune(server({ lagMs: 3000, breaksKeptAlive: true }));
  expect(result).toMatchObject({ outcome: "partial", exitCode: 1, remaining: [{ id: "cut-in-flight" }] });
  expect(result.patch).toContain("preStopSeconds: 4");
  expect(result.reason).toContain("ingress fresh lost nothing in 10 repeats, but service keep-alive still lost");
});

test("recommends nothing where the hook is long enough, and only kept-alive connections break", () => {
  const result = tune(server({ breaksKeptAlive: true }), { start: { ...START, preStopSeconds: 15 } });
  expect(result).toMatchObject({ outcome: "no-fix", exitCode: 1, recommendation: null, patch: null });
});

test("stops at a signal that never arrives", () => {
  const result = tune(except("ample", () => failing({ findings: [SIGNAL_IGNORED] })));
  expect(result).toMatchObject({ exitCode: 1, recommendation: null, reason: expect.stringContaining("PID 1") });
  expect(result.trials).toHaveLength(2);
});

test("does not trust a short wait where a longer one lost requests", () => {
  expect(tune(except("wait-3s", server({ lagMs: 5000 }))).recommendation.preStopSeconds).toBe(8);
});

test("after a failed confirmation it confirms a higher setting, once", () => {
  const slower = server({ lagMs: 4000 });
  const second = tune(except("tuned", slower));
  expect([second.after, second.recommendation.preStopSeconds]).toEqual(["tuned-higher", 5]);
  expect(tune(except("tuned", server({ lagMs: 60_000 })))).toMatchObject({ outcome: "no-fix", recommendation: null });
});

test.each(["as-is", "wait", "tuned"])("recommends nothing when %s is inconclusive", (variant) => {
  expect(tune(except(variant, () => neverReady()))).toMatchObject({ exitCode: 3, recommendation: null });
});

test("a failed confirmation with a gap proves no path", () => {
  const usual = server({ lagMs: 3000, breaksKeptAlive: true });
  const result = tune(except("tuned", (...args) => ({ ...usual(...args), caveats: ["A gap."] }), usual));
  expect(result).toMatchObject({ exitCode: 3, recommendation: null });
});

test("keeps a hook that the longest request may need, unless the server was seen to finish one", () => {
  const goal = { start: { ...START, preStopSeconds: 30, graceSeconds: 40 }, longestRequestSeconds: 25 };
  const idle = (...args) => ({
    ...server()(...args),
    proof: { ...passing().proof, inFlightAtSignal: 0, longestRequestMs: 0 },
  });
  expect(tune(idle, goal).recommendation.preStopSeconds).toBe(27);
  expect(tune(server(), goal).recommendation.preStopSeconds).toBe(2);
});

test("finds a lag of kube-proxy that could not be measured, and does not blame the app", () => {
  const unseen = (attempt, goal) => {
    const trial = server({ lagMs: 4000 })(attempt, goal);
    const errors = trial.verdict === "fail" ? { ECONNREFUSED: 1 } : {};
    return {
      ...trial,
      streams: [stream(errors), stream(errors, { connection: "keep-alive" }), stream({}, { via: "ingress" })],
      shutdowns: trial.shutdowns.map((it) => ({ ...it, routeLagMs: null })),
    };
  };
  expect(tune(unseen)).toMatchObject({ outcome: "fixed", recommendation: { preStopSeconds: 8 } });
});

test("where the image cannot run the wait, it does without one or says so", () => {
  const shellLess = (usual) => (attempt, goal) =>
    attempt.change?.preStopSeconds > 0
      ? { ...usual(attempt, goal), verdict: "fail", findings: [finding("hook-failed")] }
      : usual(attempt, goal);
  const start = { ...START, hasOwnHook: true };
  const fine = tune(shellLess(server({ listensMs: 1500 })), { start });
  expect([fine.outcome, fine.reason]).toEqual(["fixed", expect.stringContaining("With your own hook and a grace")]);
  expect(tune(shellLess(server()), { start }).reason).toContain("`sh` and `sleep` in the image");
});

test("an overloaded candidate does not rule the shorter ones out", () => {
  const usual = server({ lagMs: 3000, breaksKeptAlive: true });
  const busy = (...args) => ({ ...server({ lagMs: 99_000 })(...args), caveats: ["Overloaded."] });
  expect(tune(except("wait-9s", busy, usual)).outcome).toBe("partial");
});

test("a credential in the user's hook stays out of what is printed", () => {
  const result = { notes: [], patch: "name: shop-front\ncommand:\n  - curl\n  - Bearer abcdefgh1234\n" };
  const { patch, notes } = withoutSecrets(result, ["shop-front"]);
  expect([patch, notes.length]).toEqual(["name: shop-front\ncommand:\n  - curl\n  - Bearer [redacted]\n", 1]);
});

test("whatever it recommends was confirmed, and leaves room for the lag and the drain", () => {
  const servers = fc.record({ lagMs: fc.nat(40_000), listensMs: fc.nat(8000), moreMs: fc.nat(20_000) });
  const starts = fc.record({ preStopSeconds: fc.nat(20), graceSeconds: fc.integer({ min: 1, max: 90 }) });
  const property = fc.property(servers, starts, ({ lagMs, listensMs, moreMs }, start) => {
    const drainMs = listensMs + moreMs;
    const { recommendation, trials } = tune(server({ lagMs, listensMs, drainMs }), { start: { ...START, ...start } });
    const { preStopSeconds, graceSeconds } = recommendation;
    expect(trials.at(-1)).toMatchObject({ verdict: "pass", repeats: 10 });
    expect(preStopSeconds * 1000 + listensMs).toBeGreaterThanOrEqual(lagMs + 1000);
    expect(graceSeconds).toBeGreaterThanOrEqual(Math.max(start.graceSeconds, preStopSeconds + drainMs / 1000 + 3));
  });
  fc.assert(property, { seed: 1 });
});
