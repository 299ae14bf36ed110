import { describe, expect, test } from "vitest";
import { factsOf, damage, judge, record, until, without } from "../../testing/record.js";
import { KILLED, LOSS, STREAM, timeOf } from "../../testing/script.js";
import { fail, inconclusive, PASS, summaryOf } from "../../testing/verdicts.js";

const STALL = { atMs: 11_000, tookMs: 1600 };
const OVERLOADED = "The machine was overloaded in repeat 1";

describe("an overload", () => {
  test.each([
    ["the probe fell 0.5 s behind", { requests: [{ atMs: 11_000, lateMs: 501 }] }],
    ["the probe fell 0.7 s behind", { control: [{ atMs: 11_000, lateMs: 700 }] }],
    ["a request to an undisrupted pod was 1 s late", { control: [{ atMs: 11_000, tookMs: 1101 }] }],
    ["a request to an undisrupted pod failed with CLOSED", { control: [{ atMs: 11_000, tookMs: 1, error: "CLOSED" }] }],
  ])("is no pass: %s", (evidence, script) => {
    expect(summaryOf(record(script))).toEqual(inconclusive(`${OVERLOADED}: ${evidence}. Lower --parallel`));
  });

  test("begins beyond the limits, and the round says how near it came", () => {
    const written = record({ control: [{ atMs: 11_000, lateMs: 500, tookMs: 1100 }] });
    expect(summaryOf(written)).toEqual(PASS);
    expect(factsOf(written)).toMatchObject({
      worstProbeDelayMs: 500,
      worstControlDelayMs: 1000,
    });
  });

  test("is the cause of the losses around it", () => {
    const written = record({ control: [STALL], requests: [LOSS] });
    expect(summaryOf(written)).toEqual(inconclusive(OVERLOADED));
    expect(judge(written).causes).toEqual({ overloaded: 1 });
  });

  test.each([6000, 23_000])("does not excuse a loss at %i ms, well away from it", (atMs) => {
    const written = record({ control: [STALL], requests: [LOSS, { ...LOSS, atMs }] });
    expect(summaryOf(written)).toEqual(fail([], OVERLOADED));
    expect(judge(written).causes).toEqual({ overloaded: 1, unexplained: 1 });
  });

  test("shows in a control's request that was still waiting when the record stopped", () => {
    const written = until(record({ control: [{ atMs: 11_000, tookMs: null }], requests: [LOSS] }), 1, 15_000);
    expect(summaryOf(written)).toEqual(inconclusive("The run ended before", OVERLOADED));
  });

  test("shows in a late request that never ended", () => {
    const written = until(record({ requests: [LOSS, { atMs: 13_000, lateMs: 3000, tookMs: null }] }), 1, 13_000);
    expect(summaryOf(written)).toEqual(inconclusive("The run ended before", "the probe fell 3 s behind"));
  });
});

describe("an overload and a blocking finding", () => {
  test.each([
    ["sigkill", KILLED],
    ["hook-failed", { hookFailedAfterMs: 300 }],
  ] as const)("%s is excused only while its pod was stopping", (id, pod) => {
    expect(summaryOf(record({ pod, control: [STALL] }))).toEqual(inconclusive(OVERLOADED));
    expect(summaryOf(record({ pod, control: [{ ...STALL, atMs: 22_000 }] }))).toEqual(fail([id], OVERLOADED));
  });

  test("a stalled rollout is excused", () => {
    const written = record({ pod: null, settlement: { outcome: "stalled", detail: "Slow." }, control: [STALL] });
    expect(summaryOf(written)).toEqual(inconclusive("No pod was replaced", OVERLOADED));
  });

  test("what is excused is no pass, though the overload came after the trial's last request", () => {
    const killed = record({ trial: { repeat: 1 }, pod: KILLED, control: [{ ...STALL, atMs: 40_000 }] });
    const written = damage(killed, "own", "kubernetes", (entries) =>
      entries.map((entry) => (entry.type === "pod" && entry.gone ? { ...entry, atMs: timeOf(1, 40_000) } : entry)),
    );
    expect(summaryOf(written)).toEqual(inconclusive(OVERLOADED));
  });
});

describe("whose failure it is", () => {
  const failing = (stream: number, error: string, pod?: "new") =>
    record({ requests: [{ atMs: 12_000, stream, error, pod }] });

  test.each([
    ["service", "EMFILE"],
    ["service", "EADDRNOTAVAIL"],
    ["ingress", "500"],
    ["ingress", "408"],
    ["ingress", "ECONNREFUSED"],
    ["ingress", "TIMEOUT"],
  ] as const)("by %s, %s with no pod behind it is ours", (via, error) => {
    const written = failing(STREAM[via], error);
    expect(summaryOf(written)).toEqual(inconclusive(`1 request failed in the probe or nginx itself (${error})`));
    expect(judge(written).causes).toEqual({ overloaded: 1 });
  });

  test.each([
    ["service", "TIMEOUT"],
    ["service", "500"],
    ["ingress", "502"],
    ["ingress", "503"],
    ["ingress", "504"],
    ["ingress", "TRUNCATED"],
  ] as const)("by %s, %s is the workload's", (via, error) => {
    expect(summaryOf(failing(STREAM[via], error))).toEqual(fail());
  });

  test("a 500 through nginx is the app's if its answer or nginx's log says so, and only then", () => {
    const written = failing(STREAM.ingress, "500", "new");
    const unsigned = damage(written, "own", "probe", (entries) =>
      entries.map((entry) => (entry.type === "end" && entry.error ? { ...entry, pod: undefined } : entry)),
    );
    expect(summaryOf(without(written, "own", "nginx", () => true))).toEqual(fail());
    expect(summaryOf(unsigned)).toEqual(fail());
    expect(summaryOf(without(unsigned, "own", "nginx", () => true))).toEqual(inconclusive("nginx itself (500)"));
  });

  test("429 is neither a loss nor a pass", () => {
    expect(summaryOf(failing(STREAM.ingress, "429", "new"))).toEqual(inconclusive("rate-limited"));
  });
});
