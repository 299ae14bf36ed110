import { existsSync } from "node:fs";
import { join } from "node:path";
import { NIGHT_VARIABLE, RUNS, type RunName } from "../../nightly/parts.js";
import { readResult, run } from "../api/index.js";
import { keptOnFailure } from "./kept-on-failure.js";

/** One of the night's runs: the one that `npm run nightly` has just made, or else a new one. */
export async function shippedRun(name: RunName) {
  const stored = process.env[NIGHT_VARIABLE] && join(process.env[NIGHT_VARIABLE], name);
  if (stored && existsSync(stored)) return readResult(stored);
  const { scenario, ...options } = RUNS[name];
  return run(scenario, { ...options, out: keptOnFailure() });
}
