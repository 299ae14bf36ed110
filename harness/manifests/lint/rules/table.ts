import { downtimeStrategy } from "./downtime-strategy.js";
import { drainBlocked } from "./drain-blocked.js";
import { graceTooShort } from "./grace-too-short.js";
import { hookExceedsGrace } from "./hook-exceeds-grace.js";
import { misplacedField } from "./misplaced-field.js";
import { misspeltField } from "./misspelt-field.js";
import { noPrestop } from "./no-prestop.js";
import { noReadinessProbe } from "./no-readiness-probe.js";
import { notChecked } from "./not-checked.js";
import { rwoRollingUpdate } from "./rwo-rolling-update.js";
import { shellAsPid1 } from "./shell-as-pid1.js";
import { singleReplica } from "./single-replica.js";

/** Findings are listed in this order, the most serious first. Each rule is in the file that is named for its id. */
export const RULES = {
  "hook-exceeds-grace": hookExceedsGrace,
  "drain-blocked": drainBlocked,
  "misplaced-field": misplacedField,
  "misspelt-field": misspeltField,
  "not-checked": notChecked,
  "grace-too-short": graceTooShort,
  "shell-as-pid1": shellAsPid1,
  "downtime-strategy": downtimeStrategy,
  "rwo-rolling-update": rwoRollingUpdate,
  "no-readiness-probe": noReadinessProbe,
  "no-prestop": noPrestop,
  "single-replica": singleReplica,
};

export type RuleId = keyof typeof RULES;

export const RULE_IDS = Object.keys(RULES) as RuleId[];
