import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { packageFile } from "../../basics/package-files.js";
import { plan } from "../testing/scenario-folder.js";
import { renderJsonSchema } from "./json-schema.js";

it("is committed as the code makes it; `npm run generate` writes it again", () => {
  const committed = readFileSync(packageFile("schema", "scenario.schema.json"), "utf8");
  expect(JSON.parse(committed)).toEqual(JSON.parse(renderJsonSchema()));
});

it("has an example in the docs that drainlab reads", async () => {
  const [, example = ""] = /```yaml\n(.*?)```/s.exec(readFileSync(packageFile("docs", "scenarios.md"), "utf8")) ?? [];
  expect(await plan(example)).toHaveLength(7);
});
