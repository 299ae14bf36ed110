import { mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { EnvironmentError } from "../basics/errors.js";
import { renderMarkdown } from "./markdown.js";
import { failing, run } from "./testing/results.js";
import { writeReports } from "./write.js";

const result = run([failing()]);
const judged = { result, timelines: new Map() };

let outDir: string;
beforeEach(async () => {
  outDir = join(await mkdtemp(join(tmpdir(), "drainlab-report-")), "out");
});
afterEach(() => rm(join(outDir, ".."), { recursive: true }));

test("writes every format, making the folder", async () => {
  await writeReports(outDir, judged);
  expect(JSON.parse(await readFile(join(outDir, "result.json"), "utf8"))).toEqual(result);
  expect(await readFile(join(outDir, "report.md"), "utf8")).toBe(renderMarkdown(result));
  expect((await readdir(outDir)).sort()).toEqual(["junit.xml", "report.html", "report.md", "result.json"]);
});

test("a folder that cannot be written is not a bug in drainlab", async () => {
  await writeFile(outDir, "");
  await expect(writeReports(outDir, judged)).rejects.toBeInstanceOf(EnvironmentError);
});
