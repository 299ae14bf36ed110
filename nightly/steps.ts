/** Carries out one step of a night. */
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { execa } from "execa";
import { run } from "../harness/api/index.js";
import { EXIT, messageOf, UserFacingError } from "../harness/basics/errors.js";
import { packageFile } from "../harness/basics/package-files.js";
import { keepAsLastGreen, openLastGreen } from "../harness/compare/last-green-folder.js";
import { judgeRunStep, judgeTestStep, type TestReport } from "./judge.js";
import { NIGHT_VARIABLE, OWN_CLUSTERS, RUNS, SLOW_CLUSTER, type RunName, type Step, type StepResult } from "./parts.js";
import type { Night } from "./stored.js";

export const onProgress = (line: string): void => console.error(`  ${line}`);

async function runStep(name: RunName, { out, folder, flags }: Night, signal: AbortSignal): Promise<StepResult> {
  const { retryInconclusive, accept = false } = flags;
  const { scenario, ...options } = RUNS[name];
  const lastGreen = join(out, "last-green", name);
  const green = await openLastGreen(lastGreen, join(folder, name));
  const result = await run(scenario, { ...options, out: join(folder, name), retryInconclusive, signal, onProgress });
  const judged = judgeRunStep(name, result, green, accept);
  if (judged.exitCode === EXIT.expected) await keepAsLastGreen(lastGreen, result.folder, result);
  return judged;
}

async function testStep(name: string, files: string[], { folder }: Night, signal: AbortSignal): Promise<StepResult> {
  const [junit, json] = [resolve(folder, name, "junit.xml"), resolve(folder, name, "tests.json")];
  const reporters = ["default", "junit", "json"].map((reporter) => `--reporter=${reporter}`);
  const outputs = [`--outputFile.junit=${junit}`, `--outputFile.json=${json}`];
  const project = `--project=${name === OWN_CLUSTERS ? name : SLOW_CLUSTER}`;
  const { exitCode } = await execa("vitest", ["run", project, ...reporters, ...outputs, ...files], {
    cwd: packageFile(),
    preferLocal: true,
    stdio: ["ignore", 2, 2],
    reject: false,
    cancelSignal: signal,
    forceKillAfterDelay: false,
    // Under CI, tests that find no cluster fail instead of being skipped.
    env: { CI: "true", [NIGHT_VARIABLE]: resolve(folder) },
  });
  const report = existsSync(json) ? (JSON.parse(await readFile(json, "utf8")) as TestReport) : undefined;
  return judgeTestStep(name, exitCode, report);
}

/** It throws only if it is interrupted, and the step has then not ended. */
export async function carryOut(step: Step, night: Night, signal: AbortSignal): Promise<StepResult> {
  const { name } = step;
  const startMs = Date.now();
  const ending = step.files ? testStep(name, step.files, night, signal) : runStep(step.name, night, signal);
  const result = await ending.catch((error: unknown): StepResult => {
    const exitCode = error instanceof UserFacingError ? error.exitCode : EXIT.bug;
    return { name, exitCode, summary: "It broke off.", details: messageOf(error) };
  });
  signal.throwIfAborted();
  return { ...result, durationMs: Date.now() - startMs };
}
