import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { LAYERS } from "../.dependency-cruiser.js";
import { packageFile } from "../harness/basics/package-files.js";
import { countBy } from "../harness/basics/tally.js";

const page = readFileSync(packageFile("docs/architecture.md"), "utf8");

test("the page gives the layers that `npm run lint` holds", () => {
  const listed = [...page.matchAll(/^\| (\d+) +\| `([\w-]+)`/gm)].map(([, layer, folder]) => `${layer} ${folder}`);
  expect(listed).toEqual(LAYERS.flatMap((folders, index) => folders.map((folder) => `${index + 1} ${folder}`)));
});

test("every source path that the page names exists", () => {
  const paths = [...page.matchAll(/`([\w-]+\/[\w./-]+)`/g)].map(([, path]) => path);
  expect(paths.length).toBeGreaterThan(30);
  expect(paths.filter((path) => !existsSync(packageFile("harness", path)))).toEqual([]);
});

test.each(["harness", "scenarios"])("no folder of %s has more than 20 source files", (top) => {
  const sources = readdirSync(packageFile(top), { recursive: true, encoding: "utf8" }).filter(
    (file) => file.endsWith(".ts") && !file.endsWith(".test.ts"),
  );
  expect(Object.entries(countBy(sources, dirname)).filter(([, count]) => count > 20)).toEqual([]);
});
