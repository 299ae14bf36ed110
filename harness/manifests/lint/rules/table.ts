import { budgetSelectsNothing } from "./budgets/budget-selects-nothing.js";
import { budgetWithoutScale } from "./budgets/budget-without-scale.js";
import { drainBlocked } from "./budgets/drain-blocked.js";
import { hookCannotRun } from "./hooks/hook-cannot-run.js";
import { hookDoesNotWait } from "./hooks/hook-does-not-wait.js";
import { hookNotInImage } from "./hooks/hook-not-in-image.js";
import { hookStopsFirst } from "./hooks/hook-stops-first.js";
import { noPrestop } from "./hooks/no-prestop.js";
import { misplacedField } from "./input/misplaced-field.js";
import { misspeltField } from "./input/misspelt-field.js";
import { notChecked } from "./input/not-checked.js";
import { downtimeStrategy } from "./rollouts/downtime-strategy.js";
import { rolloutNeedsSpareNode } from "./rollouts/rollout-needs-spare-node.js";
import { rwoRollingUpdate } from "./rollouts/rwo-rolling-update.js";
import { singleReplica } from "./rollouts/single-replica.js";
import { graceTooShort } from "./signals/grace-too-short.js";
import { hookExceedsGrace } from "./signals/hook-exceeds-grace.js";
import { serverCutsRequests } from "./signals/server-cuts-requests.js";
import { shellAsPid1 } from "./signals/shell-as-pid1.js";
import { timeoutExceedsGrace } from "./signals/timeout-exceeds-grace.js";
import { balancerOutlastsHook } from "./traffic/balancer-outlasts-hook.js";
import { noReadinessProbe } from "./traffic/no-readiness-probe.js";
import { proxyStopsFirst } from "./traffic/proxy-stops-first.js";
import { stoppingPodPublished } from "./traffic/stopping-pod-published.js";

/** Findings are listed in this order, the most serious first. Each rule is in the file that is named for its id. */
export const RULES = {
  "hook-exceeds-grace": hookExceedsGrace,
  "hook-cannot-run": hookCannotRun,
  "drain-blocked": drainBlocked,
  "misplaced-field": misplacedField,
  "misspelt-field": misspeltField,
  "not-checked": notChecked,
  "grace-too-short": graceTooShort,
  "timeout-exceeds-grace": timeoutExceedsGrace,
  "shell-as-pid1": shellAsPid1,
  "hook-not-in-image": hookNotInImage,
  "hook-stops-first": hookStopsFirst,
  "hook-does-not-wait": hookDoesNotWait,
  "proxy-stops-first": proxyStopsFirst,
  "stopping-pod-published": stoppingPodPublished,
  "downtime-strategy": downtimeStrategy,
  "rwo-rolling-update": rwoRollingUpdate,
  "rollout-needs-spare-node": rolloutNeedsSpareNode,
  "budget-without-scale": budgetWithoutScale,
  "budget-selects-nothing": budgetSelectsNothing,
  "no-readiness-probe": noReadinessProbe,
  "no-prestop": noPrestop,
  "single-replica": singleReplica,
  "server-cuts-requests": serverCutsRequests,
  "balancer-outlasts-hook": balancerOutlastsHook,
};

export type RuleId = keyof typeof RULES;

export const RULE_IDS = Object.keys(RULES) as RuleId[];
