import { existsSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { drainlab, runFolder } from "../testing/drainlab.js";
import { EXAMPLE } from "../testing/example.js";
import { defineScenario, EnvironmentError, InputError, lossesOf, readResult, run, verify } from "./index.js";
import { checkOptions } from "./options.js";

let out: string;

// With an empty PATH there is no engine and nothing to build one with, so none of these can start a cluster.
beforeEach(() => {
  const files = runFolder();
  out = files.out;
  vi.stubEnv("PATH", files.folder).stubEnv("DRAINLAB_HOME", join(files.folder, "home"));
  onTestFinished(() => (vi.unstubAllEnvs(), files.remove()));
});

const sound = defineScenario({ name: "mine", variants: [{ name: "a", extends: "shutdown-matrix#graceful" }] });

test("a value is checked as a file is, and each problem names its scenario and its key", async () => {
  const broken = { name: "broken", repaet: 2, variants: [{ name: "b", set: { grace: "thirty" } }] };
  const error = await run([sound, broken], { out }).catch((error) => error);
  expect(error).toBeInstanceOf(InputError);
  expect(error.problems.toSorted()).toEqual([
    expect.stringMatching(/^scenario "broken" {2}repaet: .*"repeat"/),
    expect.stringMatching(/^scenario "broken" {2}variants\[0\]\.set\.grace: .*"thirty"/),
  ]);
  expect(existsSync(out)).toBe(false);
});

test.each([
  [() => run("quick", { out, repaet: 2 }), /"repaet": there is no such option; did you mean "repeat"/],
  [() => run("quick", { out, flags: ["--repaet", "2"] }), /Did you mean --repeat/],
  [() => run("quick", { out, flags: ["--dry-run"] }), /only for the command line/],
  [() => run("quick", { out, context: "" }), /--context: expected a name/],
  [() => verify([], { out }), /--filename: is required/],
  [() => run("quick", { out, rate: 100_000 }), /--rate.*200/],
  [() => run("--serial", { out }), /--serial: there is no such file/],
  [() => run([], { out }), /Name a scenario/],
  [() => run(undefined, { out }), /Name a scenario/],
  [() => verify("nowhere.yaml", { out }), /nowhere\.yaml.*no such file/],
  [() => readResult(out), /not a run/],
])("bad input %# is an InputError", async (call, message) => {
  const error = await call().catch((error) => error);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(message);
});

test("with no engine it throws, says how to get one, and has planned the value's trials with the options", async () => {
  const lines = [];
  const options = { out, disruption: ["drain", "rollout"], serial: false, onProgress: (line) => lines.push(line) };
  const error = await run(sound, options).catch((error) => error);
  expect(error).toBeInstanceOf(EnvironmentError);
  expect(error.message).toMatch(/needs a running Docker or Podman[^]*What was recorded is in/);
  expect(lines).toContainEqual(expect.stringContaining(`Written to ${out}`));
  expect((await readResult(out)).trials.map(({ id, config }) => [id, config.graceSeconds])).toEqual([
    ["mine/a/drain", 30],
    ["mine/a/rollout", 30],
  ]);
});

test("a signal that has aborted starts nothing", async () => {
  await expect(run("quick", { out, signal: AbortSignal.abort(new Error("enough")) })).rejects.toThrow("enough");
  expect(existsSync(out)).toBe(false);
});

test("readResult gives what `report --json` prints, and where the run is", async () => {
  const { folder, report, ...result } = await readResult(join(EXAMPLE, "record"));
  expect([folder, report]).toEqual([EXAMPLE, join(EXAMPLE, "report.html")]);
  expect(result).toEqual(JSON.parse((await drainlab(["report", EXAMPLE, "--json", "--out", out])).stdout));
  expect(lossesOf(result.trials[0].streams).byColumn[502]).toBeGreaterThan(0);
});

test("whatever its text, each value of an option stays one value", () => {
  fc.assert(
    fc.property(fc.array(fc.string(), { minLength: 1 }), (load) => {
      expect(checkOptions("run", { load, yes: true, serial: false, node: undefined })).toEqual({ load, yes: true });
    }),
    { seed: 1 },
  );
});

test("the command that repeats a trial has the options and the flags", async () => {
  const options = { out, repeat: 1, routeLag: 2, variant: "graceful", flags: ["--shutdown-grace", "40s"] };
  await expect(run("quick", options)).rejects.toBeInstanceOf(EnvironmentError);
  const [{ command }] = (await readResult(out)).trials;
  expect(command).toContain("--repeat 1 --route-lag 2 --shutdown-grace 40s");
});
