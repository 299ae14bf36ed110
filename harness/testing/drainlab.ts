import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { stringify } from "yaml";
import { packageFile } from "../basics/package-files.js";
import type { RunResult } from "../model/result.js";

/** Starts the built command line, as a user would. `through` is a command that it runs under. */
export function drainlab(args: string[], options: { env?: Record<string, string>; through?: string[] } = {}) {
  const [file, ...rest] = [...(options.through ?? []), process.execPath, packageFile("bin/drainlab.js"), ...args];
  const child = execa(file, rest, { env: options.env, reject: false, stdin: "ignore", forceKillAfterDelay: false });
  let progress = "";
  child.stderr.on("data", (chunk) => (progress += chunk));

  /** Waits for a line of progress. */
  const says = (text: string) =>
    new Promise<void>((resolve, reject) => {
      const check = () => progress.includes(text) && resolve();
      child.stderr.on("data", check);
      check();
      void child.then(() => reject(new Error(`drainlab ended without saying "${text}":\n${progress}`)));
    });
  return Object.assign(child, { says });
}

export async function succeed(args: string[]) {
  const { exitCode, stdout, stderr } = await drainlab(args);
  if (exitCode !== 0) throw new Error(`drainlab ${args.join(" ")} exited with ${exitCode}:\n${stdout}\n${stderr}`);
  return stdout;
}

export const kubectl = (...args: string[]) => succeed(["cluster", "exec", "--", "kubectl", ...args]);

/** The namespaces of runs, by the name of their variant, or else by their own. */
export async function namespacesOfRuns(): Promise<Record<string, string>> {
  const { items } = JSON.parse(await kubectl("get", "namespaces", "--selector=drainlab/run", "--output=json"));
  return Object.fromEntries(
    items.map(({ metadata }) => [
      metadata.annotations?.["drainlab/trial"]?.split("/")[1] ?? metadata.name,
      metadata.name,
    ]),
  );
}

const hasFailed = (task) => task?.result?.state === "fail" || (task?.tasks ?? []).some(hasFailed);

/** A folder for one run, with `scenario.yaml` in it if a scenario is given. */
export function runFolder(scenario?: object) {
  const folder = mkdtempSync(join(tmpdir(), "drainlab-test-"));
  const [file, out] = [join(folder, "scenario.yaml"), join(folder, "out")];
  if (scenario) writeFileSync(file, stringify({ formatVersion: 1, name: "test", repeat: 1, ...scenario }));
  const result = (): RunResult => JSON.parse(readFileSync(join(out, "result.json"), "utf8"));
  function removeUnlessFailed(task) {
    if (hasFailed(task)) console.log(`The run of the failed test is kept in ${folder}`);
    else rmSync(folder, { recursive: true, force: true });
  }
  return {
    folder,
    file,
    out,
    result,
    trial: (variant: string) => result().trials.find((trial) => trial.variant === variant)!,
    /** As the handler of `onTestFinished`, it keeps the record of a test that failed. */
    remove: (test?) => removeUnlessFailed(test?.task),
    /** The same as the handler of `afterAll`, for a run that the tests of a suite share. */
    // eslint-disable-next-line no-empty-pattern -- vitest refuses a hook whose first parameter is not a pattern.
    removeAfterSuite: ({}, suite) => removeUnlessFailed(suite),
  };
}

export const GRACEFUL = { onSignal: "drain", preStop: "3s", grace: "30s" };

export async function clusterIsUp() {
  const { checks } = JSON.parse((await drainlab(["doctor", "--json"])).stdout);
  return checks.some(({ name, found }) => name === "cluster" && found.endsWith("is running"));
}
