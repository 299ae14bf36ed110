import fc from "fast-check";
import { describe, expect, test } from "vitest";
import type { TrialResult } from "../model/result.js";
import { renderComparison } from "../report/comparison.js";
import { awkwardText, runSaying, SEEDED } from "../report/testing/awkward-text.js";
import { claim, failing, neverReady, passing, run, shutdown, SIGNAL_IGNORED } from "../report/testing/results.js";
import { compareRuns } from "./compare.js";
import { inProportion, shiftBetween } from "./noise.js";

type Sample = { lost?: number; routeLagMs?: number; slackMs?: number; isSound?: boolean };

/** `graceful`, with a repeat for each sample. It fails if any lost a request. */
function trial(samples: Sample[] = [{}, {}], changes: Partial<TrialResult> = {}): TrialResult {
  const killed = samples.reduce((sum, { lost = 0 }) => sum + lost, 0);
  return passing({
    ...(killed > 0 && { verdict: "fail", causes: { killed } }),
    byRepeat: samples.map(({ lost = 0, isSound = true }, index) => ({
      repeat: index + 1,
      sent: 600,
      lost,
      causes: { killed: lost },
      isSound,
    })),
    shutdowns: samples.map(({ routeLagMs = 900, slackMs = 13_000 }, index) =>
      shutdown({ repeat: index + 1, routeLagMs, slackMs }),
    ),
    ...changes,
  });
}

function compare(old: TrialResult, now: TrialResult) {
  const { exitCode, trials } = compareRuns(run([old]), run([now]));
  return [exitCode, ...trials.flatMap(({ changes }) => changes.map(({ status, text }) => `${status}: ${text}`))];
}

const twice = (sample: Sample) => trial([sample, sample]);

describe("verdicts", () => {
  test("a pass that became a fail is a regression, by one request", () => {
    expect(compare(trial(), trial([{ lost: 1 }, {}]))).toEqual([1, "worse: verdict: pass → fail, with killed ×1"]);
    expect(compare(trial([{ lost: 1 }, {}]), trial())).toEqual([0, "better: verdict: fail → pass"]);
  });

  test("unless the trial expects any", () => {
    const [exitCode, ...changes] = compare(
      trial(undefined, { expected: "any" }),
      trial([{ lost: 90 }, { lost: 95 }], { expected: "any" }),
    );
    expect(exitCode).toBe(0);
    expect(changes[0]).toMatch(/^same: verdict: pass → fail.*worse, but it expects any/);
  });

  test.each([
    ["inconclusive in the new run", trial(), neverReady({ variant: "graceful" })],
    ["inconclusive in the old run", neverReady({ variant: "graceful" }), trial()],
    ["inconclusive in both", neverReady(), neverReady()],
    ["inconclusive, though it expects any", trial(), neverReady({ variant: "graceful", expected: "any" })],
    ["missing", trial(), trial(undefined, { variant: "another" })],
    ["cut off after it had failed", twice({ lost: 9 }), { ...twice({ lost: 9 }), recordIsWhole: false }],
    ["overloaded in every repeat", twice({ lost: 9 }), twice({ lost: 9, isSound: false })],
  ])("a trial that is %s is never the same", (_, old, now) => {
    expect(compare(old, now)[0]).toBe(3);
  });

  test("a regression is not hidden by a trial that is missing", () => {
    expect(compareRuns(run([trial(), failing()]), run([twice({ lost: 1 })])).exitCode).toBe(1);
  });

  test("a drain that is blocked in both runs is the same", () => {
    const blocked = failing({ findings: [{ ...SIGNAL_IGNORED, id: "drain-blocked" }] });
    expect(compare(blocked, blocked)).toEqual([0]);
  });
});

describe("numbers", () => {
  test("slack and route lag can get worse with no request lost", () => {
    expect(compare(trial(), twice({ slackMs: 4000, routeLagMs: 5000 }))).toEqual([
      1,
      "worse: route lag: 0.9 s → 5 s",
      "worse: slack: 13 s → 4 s",
    ]);
    expect(compare(twice({ slackMs: 4000 }), trial())).toEqual([0, "better: slack: 4 s → 13 s"]);
  });

  test("one burst is one sample, however many requests it cost", () => {
    expect(compare(trial([{ lost: 5 }, { lost: 6 }]), trial([{ lost: 5 }, { lost: 400 }]))).toEqual([0]);
    expect(compare(twice({ lost: 5 }), twice({ lost: 60 }))).toEqual([
      1,
      "worse: requests lost a repeat: 5 → 60",
      "worse: killed a repeat: 5 → 60",
    ]);
  });

  test.each<[Sample[], Sample[]]>([
    [[{ lost: 1 }], [{ lost: 100 }]],
    [
      [{ lost: 10 }, { lost: 10 }],
      [{ lost: 100 }, { lost: 900 }],
    ],
    [
      [{ slackMs: 20_000 }, { slackMs: 20_000 }],
      [{ slackMs: 100 }, { slackMs: 14_000 }],
    ],
    [
      [{ routeLagMs: 500 }, { routeLagMs: 500 }],
      [{ routeLagMs: 4000 }, { routeLagMs: 8000 }],
    ],
  ])("a large change shows in one repeat, and in repeats that scatter: %j to %j", (old, now) => {
    expect(compare(trial(old), trial(now))[0]).toBe(1);
  });

  test("more repeats show a smaller change", () => {
    const runOf = (repeats: number, slackMs: number) => trial(Array(repeats).fill({ slackMs }));
    expect(compare(runOf(2, 13_000), runOf(2, 11_800))[0]).toBe(0);
    expect(compare(runOf(10, 13_000), runOf(10, 11_800))[0]).toBe(1);
  });

  test("an overloaded repeat is no sample", () => {
    expect(compare(trial(), trial([{}, { slackMs: 0, isSound: false }]))).toEqual([
      0,
      expect.stringContaining("1 of the new run's 2 repeats"),
    ]);
  });

  test("counts at another rate are not compared, and that is said", () => {
    expect(compare(twice({ lost: 5 }), { ...twice({ lost: 60 }), rate: 50 })).toEqual([
      0,
      expect.stringContaining("not compared"),
    ]);
  });

  test("a shift is none between equal samples, and the reverse the other way round", () => {
    const sample = fc.array(fc.nat(1000), { minLength: 1 });
    const floor = inProportion(10, 0.1);
    const property = fc.property(sample, sample, (a, b) => {
      expect(shiftBetween(a, a, floor)).toBe(0);
      expect(shiftBetween(a, b, floor) + shiftBetween(b, a, floor)).toBe(0);
    });
    fc.assert(property, SEEDED);
  });
});

test.each([
  [1, claim(), claim({ holds: true, outcome: "unexpected" })],
  [0, claim({ holds: true, outcome: "unexpected" }), claim()],
  [0, claim({ expected: "any" }), claim({ holds: true, expected: "any" })],
  [0, claim({ holds: null, expected: "any" }), claim({ holds: null, expected: "any" })],
  [3, claim(), claim({ holds: null, outcome: "inconclusive" })],
  [3, claim(), claim({ id: "another" })],
])("claims give exit %i (%#)", (exitCode, old, now) => {
  expect(compareRuns(run([], { claims: [old] }), run([], { claims: [now] })).exitCode).toBe(exitCode);
});

test("the whole comparison, of a scenario and its renamed copy", () => {
  const old = run([trial()]);
  const config = { ...trial().config, preStop: null };
  const now = run([trial([{ lost: 2 }, {}], { id: "copy/graceful/rollout", scenario: "copy", config })], {
    cluster: { ...old.cluster!, proxyMode: "nftables" },
  });
  expect(renderComparison(compareRuns(old, now), { color: false }).split("\n")).toEqual([
    "The clusters differ",
    "  proxyMode: iptables → nftables",
    "",
    "copy/graceful/rollout · WORSE",
    "  verdict: pass → fail, with killed ×2",
    '  preStop: {"exec":["sleep","3"]} → null',
    "",
    "Of 1 trial: 1 WORSE.",
    "",
  ]);
});

test("no text reaches the terminal as an escape", () => {
  const property = fc.property(awkwardText, (text) => {
    const printed = renderComparison(compareRuns(runSaying("harmless"), runSaying(text)), { color: false });
    expect(printed).not.toMatch(/(?!\n)\p{Cc}/u);
  });
  fc.assert(property, SEEDED);
});
