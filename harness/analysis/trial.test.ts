import { describe, expect, test } from "vitest";
import { SOURCES } from "../record/entries.js";
import { append, judge, record, until, without, damage } from "./testing/record.js";
import { AT, KILLED, LOSS, STREAM } from "./testing/script.js";
import { fail, inconclusive, PASS, summaryOf } from "./testing/verdicts.js";

test("a clean record passes, with its warm-up left out of the counts", () => {
  expect(summaryOf(record())).toEqual(PASS);
  expect(judge(record())).toMatchObject({
    outcome: "expected",
    repeats: 2,
    terminations: 4,
    longestOutageMs: 0,
    streams: [
      { via: "service", connection: "keep-alive", engine: "undici", sent: 46, ok: 46 },
      { via: "ingress", connection: "fresh", engine: "undici", sent: 46, ok: 46 },
    ],
  });
});

describe("lost requests", () => {
  test("one fails the trial, and is counted under its stream", () => {
    const written = record({ second: { requests: [{ atMs: 12_000, stream: STREAM.ingress, error: "502" }] } });
    const { streams, causes, proof } = judge(written);
    expect(summaryOf(written)).toEqual(fail());
    expect(streams.map(({ errors }) => errors)).toEqual([{}, { 502: 1 }]);
    expect(causes).toEqual({ unexplained: 1 });
    expect(proof).toBeNull();
  });

  test("one that began in the baseline and was cut by the disruption is a loss", () => {
    const held = { atMs: 4000, workMs: 4000, tookMs: 3000, error: "CLOSED" };
    expect(summaryOf(record({ requests: [held] }))).toEqual(fail());
  });

  test("maxErrors is for all repeats together", () => {
    const twice = { requests: [LOSS], second: { requests: [LOSS] } };
    expect(summaryOf(record({ ...twice, trial: { maxErrors: 2 } }))).toEqual(PASS);
    expect(summaryOf(record({ ...twice, trial: { maxErrors: 1 } }))).toEqual(fail());
  });

  test("maxErrors excuses neither a blocking finding nor the baseline", () => {
    const trial = { maxErrors: 9 };
    expect(summaryOf(record({ trial, pod: KILLED }))).toEqual(fail(["sigkill"]));
    expect(summaryOf(record({ trial, requests: [{ ...LOSS, atMs: 3000 }] }))).toEqual(inconclusive("baseline"));
  });

  test("nothing in the warm-up counts", () => {
    const trouble = [
      { atMs: 100, error: "ECONNREFUSED" },
      { atMs: 200, lateMs: 5000 },
      { atMs: 1900, tookMs: 2000, error: "EMFILE" },
    ];
    const written = record({ requests: trouble, control: trouble });
    expect(judge(written)).toEqual(judge(record()));
  });
});

describe("a failure stands", () => {
  test("when the run is cut off later", () => {
    expect(summaryOf(until(record({ requests: [LOSS] }), 1, 13_000))).toEqual(fail([], "The run ended before"));
    expect(summaryOf(until(record({ pod: KILLED }), 2, AT.disruption))).toEqual(
      fail(["sigkill"], "The run ended before"),
    );
  });

  test("when the record has a gap later", () => {
    const written = append(record({ requests: [LOSS] }), "own", "harness", {
      type: "gap",
      detail: "A watch broke off.",
    });
    expect(judge(written)).toMatchObject({ verdict: "fail", inconclusiveReasons: [], caveats: ["A watch broke off."] });
  });

  test("when the next baseline has errors", () => {
    const written = record({ requests: [LOSS], second: { requests: [{ ...LOSS, atMs: 3000 }] } });
    expect(summaryOf(written)).toEqual(fail([], "The baseline of repeat 2"));
  });
});

describe("entries of unknown types", () => {
  test.each(SOURCES)("are skipped in %s.ndjson", (source) => {
    const unknown = { type: "from-the-future", pod: "a-1", id: "r1-0", error: "502" };
    let written = record();
    for (const folder of ["own", "control", "round"] as const) written = append(written, folder, source, unknown);
    expect(judge(written)).toEqual(judge(record()));
  });

  test("keep their place among a pod's numbered lines", () => {
    const written = damage(record({ pod: KILLED }), "own", "app", (entries) =>
      entries.map((entry) => (entry.type === "listening" ? { ...entry, type: "from-the-future" } : entry)),
    );
    expect(summaryOf(written)).toEqual(fail(["sigkill"]));
  });
});

describe("clocks", () => {
  test("each repeat has its own offset", () => {
    expect(summaryOf(record({ clockOffsetsMs: [30_000, -30_000] }))).toEqual(PASS);
  });

  test("a missing offset is not taken for none", () => {
    const written = without(record(), "round", "harness", ({ repeat }) => repeat === 2);
    expect(summaryOf(written)).toEqual(inconclusive("the cluster's clock is missing"));
  });
});
