import { downtimeStrategy, rwoRollingUpdate, singleReplica } from "./availability.js";
import { drainBlocked } from "./drain-blocked.js";
import { misplacedField, misspeltField } from "./fields.js";
import { graceTooShort, hookExceedsGrace, noPrestop } from "./hooks.js";
import { notChecked } from "./not-checked.js";
import { shellAsPid1 } from "./pid1.js";
import { noReadinessProbe } from "./readiness.js";

/** The gravest come first. */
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
