import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { SOURCES } from "../../record/entries.js";
import { readRecorded } from "../../record/reader.js";
import { createRecordWriter } from "../../record/writer.js";
import { copyOfExample } from "../../testing/example.js";
import { judgeRun } from "../run.js";

/** The example's passing trial alone, with the files of its round. */
function passingRun() {
  const { folder, edit } = copyOfExample();
  edit("run.json", (text) => {
    const run = JSON.parse(text);
    const trials = run.trials.filter(({ id }) => id.endsWith("graceful/rollout"));
    return JSON.stringify({ ...run, trials, rounds: run.rounds.slice(0, 1) });
  });
  return join(folder, "record");
}

/** Writes the shared folders again, as a round does today. */
async function withLengths(record: string) {
  for (const folder of ["round-1", "round-1/control-1", "round-1/control-2"]) {
    const recorded = await readRecorded(record, folder);
    for (const source of SOURCES) rmSync(join(record, folder, `${source}.ndjson`), { force: true });
    const recorder = createRecordWriter(record).recorder(folder);
    if (folder === "round-1") recorder.write("harness", { type: "phase", phase: "deploy" });
    for (const source of SOURCES)
      for (const entry of recorded[source]) {
        delete entry.seq;
        recorder.write(source, entry as never);
      }
    recorder.finish();
  }
  return record;
}

const trialOf = async (record: string) => (await judgeRun(record)).result.trials[0];

function keepLines(file: string, count: (all: number) => number) {
  const lines = readFileSync(file, "utf8").split(/(?<=\n)/);
  writeFileSync(file, lines.slice(0, count(lines.length)).join(""));
}

const FILES = [
  ...["harness", "kubernetes"].map((source) => `round-1/${source}.ndjson`),
  ...["harness", "kubernetes", "probe", "app"].map((source) => `round-1/control-2/${source}.ndjson`),
];
const DOUBTED = { verdict: "inconclusive", recordIsWhole: false };

describe.each([
  ["that has no lengths of them", () => Promise.resolve(passingRun()), (all: number) => Math.floor(all / 2)],
  ["that has their lengths", () => withLengths(passingRun()), (all: number) => all - 1],
])("the files that a round shares, in a record %s", (_, stored, shorter) => {
  test("let a trial pass while they are whole", async () => {
    expect(await trialOf(await stored())).toMatchObject({ verdict: "pass", recordIsWhole: true });
  });

  test.each(FILES)("keep a trial from passing once %s is cut at a line's end, or gone", async (file) => {
    const record = await stored();
    keepLines(join(record, file), shorter);
    expect(await trialOf(record)).toMatchObject(DOUBTED);
    rmSync(join(record, file));
    expect(await trialOf(record)).toMatchObject(DOUBTED);
  });
});

test("the reason names the file", async () => {
  const record = passingRun();
  rmSync(join(record, "round-1/control-2/app.ndjson"));
  expect((await trialOf(record)).inconclusiveReasons).toEqual([
    "The record has a gap: lines of round-1/control-2/app.ndjson are missing. Run the trial again.",
  ]);
});

test.each(["kubernetes", "harness"])(
  "a failure stands, in a record that is not whole, without the end of %s",
  async (source) => {
    const record = join(copyOfExample().folder, "record");
    keepLines(join(record, `round-2/${source}.ndjson`), () => 15);
    const { trials } = (await judgeRun(record)).result;
    expect(trials.filter(({ round }) => round === 2)).toMatchObject(
      Array(4).fill({ verdict: "fail", recordIsWhole: false }),
    );
  },
);

test("a round that never began has one reason, and not one for each file", async () => {
  const record = passingRun();
  rmSync(join(record, "round-1"), { recursive: true });
  expect((await trialOf(record)).inconclusiveReasons).toEqual([expect.stringContaining("The run ended before")]);
});
