import { readFileSync } from "node:fs";
import { Validator } from "@cfworker/json-schema";
import { expect, test } from "vitest";
import { packageFile } from "../harness/basics/package-files.js";
import { resultSchema } from "./result-schema.js";

const read = (file: string) => JSON.parse(readFileSync(packageFile(file), "utf8"));
const schema = read("schema/result.schema.json");
const errorsOf = (result: unknown) => new Validator(structuredClone(schema), "7").validate(result).errors;

test("the schema is committed as the types give it; `npm run generate` writes it again", () => {
  expect(schema).toEqual(resultSchema());
});

test("a real run's result passes, with or without a field of a later release", () => {
  const result = read("reports/example/result.json");
  expect(errorsOf(result)).toEqual([]);
  expect(errorsOf({ ...result, later: true })).toEqual([]);
});

test("a result with an unknown verdict does not", () => {
  const result = read("reports/example/result.json");
  result.trials[0].verdict = "green";
  expect(errorsOf(result).at(-1)?.instanceLocation).toBe("#/trials/0/verdict");
});

test("every field that docs/result.md lists is in the schema", () => {
  const { RunResult, TrialResult } = schema.definitions;
  const firstCells = readFileSync(packageFile("docs/result.md"), "utf8").match(/^\| `[^|]+/gm) ?? [];
  const listed = firstCells.flatMap((cell) => [...cell.matchAll(/`(\w+)`/g)].map(([, name]) => name));
  expect(listed.sort()).toEqual([...Object.keys(RunResult.properties), ...Object.keys(TrialResult.properties)].sort());
});
