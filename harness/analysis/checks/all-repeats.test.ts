import { describe, expect, test } from "vitest";
import { nothingRecorded } from "../../record/entries.js";
import { append, damage, judge, record, until, without } from "../testing/record.js";
import { AT } from "../testing/script.js";
import { inconclusive, PASS, summaryOf } from "../testing/verdicts.js";

test("a workload that never got ready says why, with its log after the first line", () => {
  const detail = "Pod app-1 crashed.\nIts last log lines:\n  oops";
  let written = append({ ...record(), own: nothingRecorded() }, "own", "harness", { type: "not-ready", detail });
  written = append(written, "own", "harness", { type: "phase", phase: "done" });
  expect(judge(written)).toMatchObject({
    verdict: "inconclusive",
    inconclusiveReasons: [`The workload never got ready. ${detail}`],
    repeats: 0,
  });
});

test("an empty record proves nothing", () => {
  const written = { ...record(), own: nothingRecorded(), control: nothingRecorded(), round: nothingRecorded() };
  expect(summaryOf(written)).toEqual(inconclusive("The run ended before this trial did. Run the trial again."));
});

test("a probe that died is the one reason for all that is missing", () => {
  const gap = { type: "gap", repeat: 2, detail: "The probe died." };
  const written = append(until(record(), 2, 12_550), "round", "harness", gap);
  expect(summaryOf(written)).toEqual(inconclusive("The probe died."));
  expect(judge(written).repeats).toBe(1);
});

describe("a disruption", () => {
  const paused = { outcome: "unfinished", detail: "The Deployment is paused." } as const;

  test("that replaced no pod", () => {
    expect(summaryOf(record({ pod: null, settlement: paused }))).toEqual(
      inconclusive("No pod was replaced in repeat 1, so nothing was tested. The Deployment is paused."),
    );
  });

  test("that settled and replaced no pod", () => {
    expect(summaryOf(record({ second: { pod: null } }))).toEqual(inconclusive("No pod was replaced in repeat 2"));
  });

  test("that did not finish", () => {
    expect(summaryOf(record({ second: { settlement: paused } }))).toEqual(
      inconclusive("did not finish in repeat 2. The Deployment is paused."),
    );
  });

  test("that has no settlement", () => {
    const written = without(record(), "own", "harness", ({ type, repeat }) => type === "settlement" && repeat === 2);
    expect(summaryOf(written)).toEqual(inconclusive("Only 1 of 2 repeats ran to the end"));
  });
});

describe("the control", () => {
  const unwatched = inconclusive("nothing shows that the machine kept up");

  test("is missing", () => {
    expect(summaryOf({ ...record(), control: nothingRecorded() })).toEqual(unwatched);
  });

  test("stops early", () => {
    expect(summaryOf({ ...record(), control: until(record(), 2, AT.gone).control })).toEqual(unwatched);
  });

  test("never left its warm-up", () => {
    const written = damage(record(), "control", "probe", (entries) =>
      entries.map((entry) => (entry.type === "start" ? { ...entry, phase: "warm-up" } : entry)),
    );
    expect(summaryOf(written)).toEqual(unwatched);
  });
});

describe("a gap in the round's record", () => {
  const gapIn = (repeat: number) =>
    append(record(), "round", "harness", { type: "gap", repeat, detail: "The watch of nodes broke off." });

  test.each([0, 2])("in repeat %i is a gap in the trial's", (repeat) => {
    expect(summaryOf(gapIn(repeat))).toEqual(inconclusive("The watch of nodes broke off."));
  });

  test("may show only in its sequence numbers", () => {
    const written = damage(record(), "round", "harness", (entries) =>
      entries.map((entry) => ({ ...entry, seq: entry.seq + 1 })),
    );
    expect(summaryOf(written)).toEqual(inconclusive("lines of harness.ndjson are missing"));
  });

  test("after the trial's last repeat is not", () => {
    expect(summaryOf(gapIn(3))).toEqual(PASS);
  });
});
