import { appendFile, mkdtemp, readdir, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { EnvironmentError } from "../basics/errors.js";
import { readRecorded } from "./reader.js";
import type { RunFile } from "./run-file.js";
import { readRun } from "./run-reader.js";
import { createRecordWriter } from "./writer.js";

let folder: string;
beforeEach(async () => {
  folder = await mkdtemp(join(tmpdir(), "drainlab-record-"));
});
afterEach(() => rm(folder, { recursive: true }));

test("entries come back stamped, and numbered within their source", async () => {
  const recorder = createRecordWriter(folder).recorder("round-1/trial");
  const beforeMs = Date.now();
  recorder.write("harness", { type: "phase", phase: "deploy" });
  recorder.repeat = 1;
  recorder.write("kubernetes", { type: "node", name: "worker", ready: true });
  recorder.write("harness", { type: "injected", victims: ["a"], step: "rollout" }, { type: "log-ended", pod: "a" });

  const atMs = expect.toSatisfy((value: number) => value >= beforeMs && value <= Date.now());
  expect(await readRecorded(folder, "round-1/trial")).toEqual({
    harness: [
      { type: "phase", phase: "deploy", seq: 1, repeat: 0, atMs },
      { type: "injected", victims: ["a"], step: "rollout", seq: 2, repeat: 1, atMs },
      { type: "log-ended", pod: "a", seq: 3, repeat: 1, atMs },
    ],
    kubernetes: [{ type: "node", name: "worker", ready: true, seq: 1, repeat: 1, atMs }],
    probe: [],
    nginx: [],
    gateway: [],
    conntrack: [],
    app: [],
    client: [],
  });
});

test("a source's own stamp is kept, so that a gap in its numbers still shows", async () => {
  const entry = { type: "totals", started: 3, seq: 7, repeat: 2, atMs: 5 } as const;
  createRecordWriter(folder).recorder("trial").write("probe", entry);
  expect((await readRecorded(folder, "trial")).probe).toEqual([entry]);
});

test.each(["two\nlines", "carriage\rreturn", "line\u2028and paragraph\u2029separators", '"é🙂\0\ud800'])(
  "the text %j stays one entry",
  async (text) => {
    createRecordWriter(folder).recorder("trial").write("app", { type: "output", pod: "a", text });
    expect((await readRecorded(folder, "trial")).app).toMatchObject([{ text }]);
  },
);

test("reading stops at a line that is cut off", async () => {
  createRecordWriter(folder).recorder("trial").write("harness", { type: "phase", phase: "deploy" });
  await appendFile(join(folder, "trial/harness.ndjson"), '{"type":"phase","seq":2,"pha');
  expect((await readRecorded(folder, "trial")).harness).toMatchObject([{ seq: 1 }]);
});

test("run.json is replaced whole", async () => {
  const run: RunFile = {
    formatVersion: 1,
    runId: "test",
    startedAtMs: 1,
    endedAtMs: null,
    versions: { drainlab: "0", node: "0" },
    options: { parallel: null },
    trials: [],
    cluster: null,
    rounds: [],
    ending: null,
  };
  const writer = createRecordWriter(folder);
  writer.saveRun(run);
  writer.saveRun({ ...run, endedAtMs: 2 });
  expect(await readRun(folder)).toEqual({ ...run, endedAtMs: 2 });
  expect(await readdir(folder)).toEqual(["run.json"]);
});

test("a write that the disk refuses aborts `failed` and does not throw", async () => {
  await writeFile(join(folder, "trial"), "");
  const writer = createRecordWriter(folder);
  writer.recorder("trial").write("harness", { type: "phase", phase: "deploy" });
  expect(writer.failed.reason).toBeInstanceOf(EnvironmentError);
});
