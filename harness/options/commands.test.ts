import { readFileSync } from "node:fs";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { packageFile } from "../basics/package-files.js";
import { KUBERNETES_VERSION } from "../cluster/versions.js";
import { DEFAULTS } from "../scenario/defaults.js";
import { drainlab, runFolder } from "../testing/drainlab.js";
import { COMMANDS, type CommandDeclaration } from "./commands.js";

test("docs/flags.md is up to date; `npm run generate` writes it", async () => {
  const { file, remove } = runFolder();
  onTestFinished(remove);
  await execa(process.execPath, [packageFile("scripts/write-flags.js"), file]);
  expect(readFileSync(packageFile("docs/flags.md"), "utf8")).toBe(readFileSync(file, "utf8"));
});

test("the defaults in the help are the ones that a run uses", () => {
  const { kubernetes, readyTimeout, baseline } = COMMANDS.run.options;
  expect([kubernetes.default, readyTimeout.default, baseline.default]).toEqual(
    [KUBERNETES_VERSION, DEFAULTS.readyTimeoutSeconds, DEFAULTS.baselineSeconds].map(String),
  );
});

test.each(Object.entries<CommandDeclaration>(COMMANDS))("%s names only options that it has", (_, declared) => {
  const { options, common = [] } = declared;
  const named = [...common, ...Object.values(options).flatMap(({ conflicts = [] }) => conflicts)];
  expect(Object.keys(options)).toEqual(expect.arrayContaining(named));
  // The help has no heading for an option that is neither common nor under a topic.
  const rest = Object.keys(options).filter((name) => common.length > 0 && !common.includes(name));
  expect(rest.filter((name) => !options[name].group)).toEqual([]);
});

test("the help of verify starts with a dozen common flags, and the Kubernetes client is not loaded for it", async () => {
  const { stdout, stderr } = await drainlab(["verify", "--help"], { env: { NODE_DEBUG: "esm" } });
  const [heading, ...lines] = stdout.split("\n\n")[2].split("\n");
  expect([heading, lines.filter((line) => line.startsWith("  -")).length]).toEqual(["Common options:", 12]);
  expect(stderr).toContain("options/commands.js");
  expect(stderr).not.toContain("client-node");
});
