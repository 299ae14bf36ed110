import { mkdtemp, readFile, rm, truncate } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, describe, expect, test } from "vitest";
import { CLAIMS } from "../../scenarios/claims/table.js";
import { SOURCES } from "../record/entries.js";
import type { RunFile } from "../record/run-file.js";
import { createRecordWriter } from "../record/writer.js";
import { renderHtml } from "../report/html/page.js";
import { renderJunit } from "../report/junit.js";
import { renderMarkdown } from "../report/markdown.js";
import { renderTerminal } from "../report/terminal.js";
import { planRounds } from "../run/round/plan-rounds.js";
import { retriesOf } from "./attempts.js";
import { judgeRun } from "./run.js";
import { judge, record, type Written } from "./testing/record.js";
import { KILLED, LOSS, trialOf } from "./testing/script.js";

let folder: string;
beforeEach(async () => {
  folder = await mkdtemp(join(tmpdir(), "drainlab-analysis-"));
});
afterEach(() => rm(folder, { recursive: true }));

const resultOf = async (record: string) => (await judgeRun(record)).result;

function store({ trial, own, control, round }: Written, changes: Partial<RunFile> = {}, at = "r"): void {
  const writer = createRecordWriter(folder);
  for (const [name, recorded] of Object.entries({ [`${at}/own`]: own, [`${at}/control`]: control, [at]: round })) {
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

describe("a trial that was run once more", () => {
  const inconclusive = () => record({ settlement: { outcome: "unfinished", detail: "It took too long." } });
  const failing = () => record({ second: { requests: [LOSS] } });

  function storeBoth(first: Written, second: Written, repeat?: number) {
    const roundOf = (round: number, name: string) => ({
      round,
      folder: name,
      controls: [`${name}/control`],
      requestsPerSecond: 3,
      trials: [{ id: first.trial.id, folder: `${name}/own`, ...(round === 2 && { repeat }) }],
    });
    store(first);
    store(second, { trials: [first.trial], rounds: [roundOf(1, "r"), roundOf(2, "again")] }, "again");
    return resultOf(folder);
  }

  test("is one that was inconclusive, and never one that failed", async () => {
    for (const [written, ids] of [
      [inconclusive(), [trialOf().id]],
      [failing(), []],
      [record(), []],
    ] as const) {
      await rm(join(folder, "r"), { recursive: true, force: true });
      store(written);
      expect(retriesOf(await resultOf(folder))).toEqual(ids.map((id) => ({ id })));
    }
  });

  test("has the second attempt's verdict, and every report tells of the first", async () => {
    const result = await storeBoth(inconclusive(), record());
    expect(result).toMatchObject({ exitCode: 0, trials: [{ verdict: "pass", round: 2, firstAttempt: { round: 1 } }] });
    const html = renderHtml(await judgeRun(folder));
    for (const text of [renderTerminal(result, { color: false }), renderMarkdown(result), renderJunit(result), html])
      expect(text).toMatch(/first attempt, in round 1, was inconclusive.*It took too long/);
  });

  describe("after an overload had excused what happened as a pod stopped", () => {
    const control = [{ atMs: 11_000, tookMs: 3000 }];
    const lossy = () => record({ control, requests: [LOSS] });

    test.each([
      ["a lost request", lossy],
      ["SIGKILL", () => record({ control, pod: KILLED })],
      ["a failed hook", () => record({ control, pod: { hookFailedAfterMs: 300 } })],
    ])("is not cleared of %s by as many repeats as a first try has", async (_, first) => {
      expect(await storeBoth(first(), record())).toMatchObject({
        exitCode: 3,
        trials: [
          { verdict: "inconclusive", proof: null, inconclusiveReasons: [expect.stringContaining("--repeat 6")] },
        ],
      });
    });

    test("is planned with three times the repeats, and passes if all of those ran and were clean", async () => {
      store(lossy());
      const [{ repeat }] = retriesOf(await resultOf(folder));
      const [round] = planRounds([{ ...trialOf(), retryRepeat: repeat }], { cores: 2, workers: 2 }, null);
      expect(round.trials).toMatchObject([{ repeat: 6 }]);
      for (const [ran, verdict] of [
        [6, "pass"],
        [5, "inconclusive"],
      ] as const) {
        await rm(folder, { recursive: true });
        expect((await storeBoth(lossy(), record({ trial: { repeat: ran } }), repeat)).trials).toMatchObject([
          { verdict },
        ]);
      }
    });

    test("needs no more where the losses were within maxErrors, or before the disruption", async () => {
      for (const script of [
        { control, requests: [LOSS], trial: { maxErrors: 1 } },
        { requests: [{ ...LOSS, atMs: 3000 }] },
      ]) {
        await rm(folder, { recursive: true });
        expect((await storeBoth(record(script), record())).exitCode).toBe(0);
      }
    });

    test("has the first attempt in the summary, with one disruption or several", async () => {
      const result = await storeBoth(lossy(), record({ trial: { repeat: 6 } }), 6);
      const [trial] = result.trials;
      const other = { ...trial, disruption: "drain", firstAttempt: undefined } as const;
      for (const trials of [[trial], [trial, other]]) {
        const summary = renderTerminal({ ...result, trials }, { color: false });
        for (const text of [summary, renderMarkdown({ ...result, trials })])
          expect(text).toMatch(/graceful .*PASS[^\n]*\n.*first attempt.*INCONCLUSIVE.*lost 1/);
      }
      expect(renderHtml(await judgeRun(folder))).toContain("first attempt: inconclusive, lost 1");
    });
  });

  test("keeps a failure that its first attempt turns out to hold", async () => {
    expect(await storeBoth(failing(), record())).toMatchObject({
      exitCode: 1,
      trials: [{ verdict: "fail", round: 1 }],
    });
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
