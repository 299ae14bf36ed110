import { expect, test } from "vitest";
import { insert, judge, record } from "../testing/record.js";
import { AT, phaseAt } from "../testing/script.js";
import { inconclusive, PASS, summaryOf } from "../testing/verdicts.js";

function abandoned(sentAtMs: number, lostAtMs: number, written = record()) {
  const start = { type: "start", id: "p2-1", stream: 0, phase: phaseAt(sentAtMs), lateMs: 0, workMs: 100 };
  const sent = insert(written, "own", "probe", sentAtMs, start);
  return insert(sent, "own", "probe", lostAtMs, { type: "abandoned", id: "p2-1" });
}

test.each([
  ["as a pod began to stop", AT.deletion - 3000, AT.deletion + 100],
  ["while a pod stopped", 12_000, 12_200],
  ["while routes could still lead to a pod that had gone", AT.gone + 2000, AT.gone + 2100],
])("a request that a lost probe had open %s may have failed", (_, sentAtMs, lostAtMs) => {
  const written = abandoned(sentAtMs, lostAtMs);
  expect(summaryOf(written)).toEqual(inconclusive("A probe was lost in repeat 1 with 1 request open"));
  expect(judge(written).recordIsWhole).toBe(false);
});

test.each([
  ["before", 6000, 7000],
  ["after", AT.gone + 5000, AT.gone + 5100],
])("one that was open only %s the pods' stopping is no doubt", (_, sentAtMs, lostAtMs) => {
  const written = abandoned(sentAtMs, lostAtMs);
  expect(summaryOf(written)).toEqual(PASS);
  expect(judge(written).recordIsWhole).toBe(true);
});

test("the whole disruption counts where another workload's pods were replaced, since their times are not known", () => {
  const also = insert(record(), "own", "harness", AT.gone, { type: "also-watched", workload: "ds/a", replaced: 1 });
  expect(summaryOf(abandoned(6000, 7000, also))).toEqual(inconclusive("A probe was lost"));
});
