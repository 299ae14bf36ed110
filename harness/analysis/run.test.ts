import { mkdtemp, readFile, rm, truncate } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { SOURCES } from "../record/entries.js";
import { CLAIMS } from "../claims/table.js";
import type { RunFile } from "../record/run-file.js";
import { createRecordWriter } from "../record/writer.js";
import { judgeRun } from "./run.js";
import { judge, record, type Written } from "./testing/record.js";
import { LOSS, trialOf } from "./testing/script.js";

let folder: string;
beforeEach(async () => {
  folder = await mkdtemp(join(tmpdir(), "drainlab-analysis-"));
});
afterEach(() => rm(folder, { recursive: true }));

const resultOf = async (record: string) => (await judgeRun(record)).result;

function store({ trial, own, control, round }: Written, changes: Partial<RunFile> = {}): void {
  const writer = createRecordWriter(folder);
  for (const [name, recorded] of Object.entries({ "r/own": own, "r/control": control, r: round })) {
    const recorder = writer.recorder(name);
    for (const source of SOURCES) recorder.write(source, ...recorded[source]);
  }
  writer.saveRun({
    formatVersion: 1,
    runId: "test",
    startedAtMs: 0,
    endedAtMs: 60_000,
    versions: { drainlab: "0", node: "0" },
    options: { parallel: null },
    trials: [trial],
    cluster: null,
    rounds: [
      {
        round: 1,
        folder: "r",
        trials: [{ id: trial.id, folder: "r/own" }],
        controls: ["r/control"],
        requestsPerSecond: 3,
      },
    ],
    ending: { kind: "finished" },
    ...changes,
  });
}

test("judges a stored run", async () => {
  const written = record({ control: [{ atMs: 6000, lateMs: 40, tookMs: 300 }] });
  store(written);
  expect(await resultOf(folder)).toEqual({
    formatVersion: 1,
    complete: true,
    exitCode: 0,
    ending: { kind: "finished" },
    startedAt: "1970-01-01T00:00:00.000Z",
    durationMs: 60_000,
    cluster: null,
    rounds: [{ round: 1, trials: 1, claims: 0, requestsPerSecond: 3, worstProbeDelayMs: 40, worstControlDelayMs: 200 }],
    trials: [
      { ...judge(written), round: 1, command: "npx drainlab run matrix --variant graceful --disruption rollout" },
    ],
    claims: [],
  });
});

test.each([
  ["never got a round", CLAIMS[0].id, "The run ended before this claim did."],
  ["this version does not know", "from-the-future", "This version of drainlab has no such claim."],
])("a claim that %s is not checked, and no success", async (_, id, evidence) => {
  store(record(), { claims: [id] });
  expect(await resultOf(folder)).toMatchObject({
    exitCode: 3,
    claims: [{ id, round: null, holds: null, evidence, outcome: "inconclusive" }],
  });
});

test("lists a trial that an interrupted run never got to", async () => {
  const ending = { kind: "interrupted", signal: "SIGINT", exitCode: 130 } as const;
  store(record(), { ending, trials: [trialOf(), trialOf({ trial: { id: "later" } })] });
  expect(await resultOf(folder)).toMatchObject({
    complete: false,
    exitCode: 130,
    trials: [
      { round: 1, verdict: "pass" },
      { id: "later", round: null, verdict: "inconclusive" },
    ],
  });
});

test("a run that was killed is never a success", async () => {
  store(record(), { ending: null, endedAtMs: null });
  expect(await resultOf(folder)).toMatchObject({ complete: false, exitCode: 3, durationMs: null });
});

test("a file cut in the middle of the line that shows the loss does not pass", async () => {
  store(record({ second: { requests: [LOSS] } }));
  expect((await resultOf(folder)).exitCode).toBe(1);
  const file = join(folder, "r/own/probe.ndjson");
  await truncate(file, (await readFile(file, "utf8")).indexOf(LOSS.error));
  expect(await resultOf(folder)).toMatchObject({ exitCode: 3, trials: [{ verdict: "inconclusive" }] });
});
