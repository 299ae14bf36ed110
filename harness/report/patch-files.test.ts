import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PATCH_MARK } from "../analysis/patch/text.js";
import { folderWith } from "../scenario/testing/scenario-folder.js";
import { renderJson } from "./json.js";
import { removeTunedPatch, withFreePatchNames } from "./patch-files.js";
import { failing, run } from "./testing/results.js";
import { writeReports } from "./write.js";

const text = `${PATCH_MARK}web/as-is.\nspec: {}\n`;
const read = (folder: string, file: string) => readFileSync(join(folder, file), "utf8");

async function write(folder: string, ...files: string[]) {
  const result = run(files.map((file) => ({ ...failing(), patch: { file, text, isEnough: true } })));
  await writeReports(folder, await withFreePatchNames(folder, { result, timelines: new Map(), fixables: new Map() }));
  return readdirSync(folder, { recursive: true })
    .filter((name) => name.startsWith("patch"))
    .sort();
}

test("a folder that is used again has only the last run's patches", async () => {
  const folder = folderWith({});
  expect(await write(folder, "patches/a.yaml", "patches/b.yaml")).toEqual([
    "patches",
    "patches/a.yaml",
    "patches/b.yaml",
  ]);
  expect(await write(folder, "patch.yaml")).toEqual(["patch.yaml"]);
  expect(read(folder, "patch.yaml")).toBe(text);
  expect(await write(folder)).toEqual([]);
});

test("someone else's files stay, and the result names the file that was written", async () => {
  const folder = folderWith({ "patch.yaml": "theirs", "patches/a.yaml": "theirs" });
  expect(await write(folder, "patch.yaml")).toEqual(["patch-2.yaml", "patch.yaml", "patches", "patches/a.yaml"]);
  expect(JSON.parse(read(folder, "result.json")).trials[0].patch.file).toBe("patch-2.yaml");
  expect(await write(folder)).toEqual(["patch.yaml", "patches", "patches/a.yaml"]);
  expect(read(folder, "patch.yaml")).toBe("theirs");
});

test.each([
  ["spec: {}\n", []],
  ["spec: { replicas: 3 }\n", ["patch.yaml", "tune.json"]],
])("a new run removes an earlier tune's patch, unless it has been changed", async (patch, left) => {
  const folder = folderWith({ "patch.yaml": patch, "tune.json": renderJson({ patch: "spec: {}\n" }) });
  await removeTunedPatch(folder);
  expect(readdirSync(folder).sort()).toEqual(left);
});
