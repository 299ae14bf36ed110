import { randomBytes } from "node:crypto";
import { basename, dirname, resolve } from "node:path";
import { judgeRun } from "../analysis/run.js";
import { InputError } from "../errors.js";
import { STDIN } from "../input/read-text.js";
import type { RunResult } from "../model/result.js";
import { findRecord } from "../record/run-reader.js";
import { endingNote } from "../report/content/run-notes.js";
import { defaultFolder } from "../report/write.js";
import { call, errorOf, type Ended } from "./call.js";
import type { OneOrMore, RunOptions, VerifyOptions } from "./options.js";
import { defineScenario, type Scenario } from "./scenario.js";

/** The fields of `result.json`, and where the run is stored. */
export interface Run extends RunResult {
  /** Absolute, as is the next. */
  folder: string;
  /** Its `report.html`. */
  report: string;
}

/**
 * Runs scenarios: values, files, folders, or the names of shipped ones. A verdict is never an error.
 * @throws InputError before anything starts, and EnvironmentError where the machine or the cluster cannot do it.
 */
export async function run(scenarios: OneOrMore<Scenario | string>, options: RunOptions = {}): Promise<Run> {
  const given = [scenarios ?? []].flat();
  if (given.length === 0) throw new InputError(['Name a scenario, such as "shutdown-matrix".']);
  const values = given.filter((scenario) => typeof scenario !== "string").map(defineScenario);
  const operands = given.map((scenario) => (typeof scenario === "string" ? scenario : STDIN));
  // A value has no lines to blame. Each is one line of stdin, which tells them apart.
  const input = values.map((value) => `--- ${JSON.stringify(value)}\n`).join("");
  const nameOf = (_: string, line: string): string =>
    `scenario ${JSON.stringify(values[Number(line) - 1]?.name ?? "")}`;

  const out = options.out ?? newFolder("run");
  const ended = await call(["run", "--json"], { ...options, out } as RunOptions, { operands, input });
  return runOf({ ...ended, complaint: ended.complaint.replace(/<stdin>:(\d+)/g, nameOf) }, out);
}

/** Deploys a copy of your manifests, disrupts it, and returns what it lost. It throws as `run` does. */
export async function verify(manifests: OneOrMore<string>, options: VerifyOptions = {}): Promise<Run> {
  const out = options.out ?? newFolder("verify");
  return runOf(await call(["verify", "--json"], { ...options, out, filename: manifests } as VerifyOptions), out);
}

/** Judges a stored run again. It needs no cluster, and writes nothing. */
export async function readResult(runFolder: string): Promise<Run> {
  const record = resolve(findRecord(runFolder));
  return stored((await judgeRun(record)).result, basename(record) === "record" ? dirname(record) : record);
}

// Test files start their runs in the same second.
const newFolder = (name: string): string => defaultFolder(`${name}-${randomBytes(2).toString("hex")}`);

function stored(result: RunResult, folder: string): Run {
  return { ...result, folder: resolve(folder), report: resolve(folder, "report.html") };
}

function runOf({ exitCode, stdout, complaint }: Ended, folder: string): Run {
  if (stdout === "") throw errorOf(exitCode, complaint);
  const result = JSON.parse(stdout) as RunResult;
  if (!result.complete) throw errorOf(exitCode, `${endingNote(result)}\nWhat was recorded is in ${resolve(folder)}`);
  return stored(result, folder);
}
