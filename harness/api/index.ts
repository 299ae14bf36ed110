/** What `import … from "drainlab"` gives. A program that follows docs/api.md must keep working. */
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
export { EnvironmentError, InputError } from "../basics/errors.js";
export { lossesOf, type Losses } from "../model/losses.js";
export type { FindingId } from "../model/trial.js";
export type { Disruption } from "../options/groups.js";
export type { ClusterOptions, RunOptions, VerifyOptions } from "./options.js";
export { readResult, run, verify, type Run } from "./run.js";
export { defineScenario, type Scenario, type Variant } from "./scenario.js";
