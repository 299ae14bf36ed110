/** What `import … from "drainlab"` gives. Users' programs rely on it: add to it, but never rename or remove. */
export type {
  Cause,
  ClaimResult,
  Finding,
  Outcome,
  Proof,
  RunResult,
  Shutdown,
  StreamResult,
  TrialResult,
  Verdict,
} from "../model/result.js";
export { EnvironmentError, InputError } from "../errors.js";
export { lossesOf, type Losses } from "../model/losses.js";
export type { FindingId } from "../model/trial.js";
export type { ClusterOptions, RunOptions, VerifyOptions } from "./options.js";
export { readResult, run, verify, type Run } from "./run.js";
export { defineScenario, type Disruption, type Scenario, type Variant } from "./scenario.js";
