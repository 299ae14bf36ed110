import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { drainlab } from "../testing/drainlab.js";
import { copyOfExample, EXAMPLE } from "../testing/example.js";
import { compare } from "./compare.js";
import { report } from "./report.js";
import { failure } from "./testing/calling.js";

const stored = JSON.parse(readFileSync(join(EXAMPLE, "result.json"), "utf8"));

async function reportOn(folder: string) {
  const { result } = await report(folder, {}, {});
  const { exitCode } = result;
  return { exitCode, result, trial: (name: string) => result.trials.find(({ id }) => id.endsWith(name)) };
}

describe("report", () => {
  test("makes every file from record/ alone, with the stored run's own results", async () => {
    const { folder } = copyOfExample();
    const { exitCode, stdout } = await drainlab(["report", folder, "--json"]);
    expect({ exitCode, result: JSON.parse(stdout) }).toMatchObject({ exitCode: 0, result: stored });
    expect(readdirSync(folder).sort()).toEqual(["junit.xml", "record", "report.html", "report.md", "result.json"]);
  });

  test("takes record/ itself, and writes to --out", async () => {
    const { folder } = copyOfExample();
    const { exitCode, stdout } = await drainlab(["report", join(folder, "record"), "--out", join(folder, "new")]);
    expect([exitCode, readdirSync(folder).sort(), readdirSync(join(folder, "new")).length]).toEqual([
      0,
      ["new", "record"],
      4,
    ]);
    expect(stdout).toContain("8 of 8 trials ended as expected");
  });

  test("a record that an editor or git saved again gives the same results", async () => {
    const { folder, fileOf, edit } = copyOfExample();
    edit("run.json", (text) => Buffer.from(`\uFEFF${text}`, "utf16le"));
    edit(fileOf("graceful/rollout", "probe.ndjson"), (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}\r\n`);
    edit(fileOf("graceful/rollout", "app.ndjson"), (text) => text.trimEnd());
    expect((await reportOn(folder)).result).toMatchObject(stored);
  });

  test("a file that is cut off mid-line is reported up to the cut, and its trial does not pass", async () => {
    const { folder, fileOf, edit } = copyOfExample();
    edit(fileOf("graceful/rollout", "probe.ndjson"), (text) => text.split("\n").slice(0, 500).join("\n").slice(0, -9));
    const { exitCode, trial } = await reportOn(folder);
    const { verdict, inconclusiveReasons, streams } = trial("graceful/rollout");
    expect([exitCode, verdict, streams[0].sent > 0]).toEqual([3, "inconclusive", true]);
    expect(inconclusiveReasons[0]).toContain("lines of probe.ndjson are missing, from line 500 on");
  });

  test("a line that lacks a field is a cut too", async () => {
    const { folder, fileOf, edit } = copyOfExample();
    edit(fileOf("graceful/rollout", "kubernetes.ndjson"), (text) => text.replace('"containers"', '"other"'));
    const { exitCode, trial } = await reportOn(folder);
    expect(exitCode).toBe(3);
    expect(trial("graceful/rollout").inconclusiveReasons[0]).toMatch(/kubernetes.ndjson are missing, from line \d+ on/);
  });

  test.each<[string, (text: string) => string]>([
    [
      "has format 2, and this drainlab reads up to 1. Upgrade",
      (text) => text.replace('"formatVersion": 1', '"formatVersion": 2'),
    ],
    ["is cut off, or is not JSON", (text) => text.slice(0, 300)],
    ["is not drainlab's", () => "[]"],
    ["is damaged at trials[0].traffic", (text) => text.replace('"traffic"', '"other"')],
    ["is damaged at rounds[0].folder: leads out of the record", (text) => text.replace('"round-1"', '"../elsewhere"')],
  ])("refuses a run.json that %s", async (cause, change) => {
    const { folder, edit } = copyOfExample();
    edit("run.json", change);
    const judged = [];
    const { exitCode, message } = await failure(report(folder, {}, { judged: (result) => judged.push(result) }));
    expect([exitCode, judged, readdirSync(folder)]).toEqual([2, [], ["record"]]);
    expect(message).toContain(`${join(folder, "record", "run.json")}: ${cause}`);
  });

  test.each([
    ["missing", "there is no such folder"],
    ["record/round-1", "it has no record/run.json"],
    ["notes.txt", "it is a file"],
  ])("refuses %s", async (name, cause) => {
    const { folder } = copyOfExample();
    writeFileSync(join(folder, "notes.txt"), "");
    const { exitCode, message } = await failure(report(join(folder, name), {}, {}));
    expect([exitCode, message]).toEqual([
      2,
      `${join(folder, name)}: not a run: ${cause}. Name a folder that \`drainlab run\` wrote.`,
    ]);
  });
});

describe("compare", () => {
  test("a run is the same as itself, and nothing is written", async () => {
    const { folder } = copyOfExample();
    const { exitCode, stdout } = await drainlab(["compare", EXAMPLE, folder]);
    expect([exitCode, readdirSync(folder)]).toEqual([0, ["record"]]);
    expect(stdout).toContain("Of 8 trials: 8 no worse or better.");
  });

  test("finds that graceful has got the record of exit-at-once", async () => {
    const { folder, fileOf, edit } = copyOfExample();
    edit("run.json", (text) =>
      text.replace(`"${fileOf("graceful/rollout", "")}"`, `"${fileOf("exit-at-once/rollout", "")}"`),
    );
    const { exitCode, stdout } = await drainlab(["compare", EXAMPLE, folder, "--json"]);
    expect(exitCode).toBe(1);
    expect(JSON.parse(stdout).trials.filter(({ status }) => status !== "same")).toMatchObject([
      { id: "shutdown-matrix/graceful/rollout", status: "worse" },
    ]);
  });

  test("gives 3 where a trial's record is cut off, and 2 for a folder that is no run", async () => {
    const { folder, fileOf, edit } = copyOfExample();
    edit(fileOf("graceful/rollout", "harness.ndjson"), (text) => text.slice(0, 200));
    expect((await compare(EXAMPLE, folder)).exitCode).toBe(3);
    expect((await failure(compare(EXAMPLE, join(folder, "missing")))).exitCode).toBe(2);
  });
});
