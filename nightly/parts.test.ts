import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { packageFile } from "../harness/basics/package-files.js";
import { OWN_CLUSTERS, PARTS, RUNS, stepsOfNight } from "./parts.js";

const namesOf = (wanted: string[]) => stepsOfNight(wanted).map(({ name }) => name);
const filesOf = (wanted: string[]) => stepsOfNight(wanted).flatMap(({ files = [] }) => files);

test("a night has every run and every slow test once", () => {
  const slow = readdirSync(packageFile("harness"), { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(".slow.cluster.test.ts"))
    .map((file) => `harness/${file}`);
  expect(filesOf([]).sort()).toEqual(slow.sort());
  expect(filesOf([OWN_CLUSTERS]).sort()).toEqual(slow.filter((file) => file.startsWith("harness/provision/")));
  expect(namesOf([]).filter((name) => name in RUNS)).toEqual(Object.keys(RUNS));
  expect(new Set(namesOf([])).size).toBe(namesOf([]).length);
});

test("a test that checks a run is in the part of that run", () => {
  for (const [part, { runs = [] }] of Object.entries(PARTS)) {
    const checked = filesOf([part]).flatMap((file) => [
      ...readFileSync(packageFile(file), "utf8").matchAll(/shippedRun\(["`]([\w-]+)/g),
    ]);
    expect(checked.filter(([, name]) => !runs.some((run) => run.startsWith(name))).map(String), part).toEqual([]);
  }
});

test("parts run in the night's order, whatever order they were named in", () => {
  expect(namesOf([OWN_CLUSTERS, "claims", "matrix"])).toEqual([
    "matrix",
    "matrix-tests",
    "claims",
    "claims-tests",
    OWN_CLUSTERS,
  ]);
  expect(namesOf(["slow-cluster"])).toEqual(namesOf([]).filter((it) => it.startsWith("slow-") && it !== OWN_CLUSTERS));
});

test("the workflow has a job for each part", () => {
  const { jobs } = parse(readFileSync(packageFile(".github/workflows/nightly.yml"), "utf8"));
  expect(jobs.nightly.strategy.matrix.part).toEqual(Object.keys(PARTS));
});
