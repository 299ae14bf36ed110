import { expect, test } from "vitest";
import { stageNotes } from "./stage-notes.js";

const took = (stage, seconds, round?) => ({
  stage,
  round,
  durationMs: seconds * 1000,
  machineCpuMs: seconds * 500,
  ownCpuMs: seconds * 100,
});

test("a stage's rounds are added up, the longest stage comes first, and a mere moment is left out", () => {
  const stages = [took("cluster", 0.2), took("deploy", 8, 1), took("traffic", 5, 1), took("traffic", 6.8, 2)];
  expect(stageNotes(stages)).toEqual([
    "Time: traffic and disruptions 11.8 s, deploying 8 s.",
    "CPU time: 10 s on this machine, of which drainlab's own process took 2 s.",
  ]);
});

test("a run that recorded no stages gets no note", () => {
  expect(stageNotes(undefined)).toEqual([]);
});
