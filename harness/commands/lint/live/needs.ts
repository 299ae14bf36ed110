import { RULE_IDS } from "../../../manifests/lint/rules/table.js";
import type { Topic } from "./kinds.js";

/**
 * For each rule, the topics whose absence could make it report what is not so. Without a Service, for example, a port
 * for metrics would seem to take requests. A rule that is not listed is taken to need every topic.
 */
const MISLED_WITHOUT: Record<string, Topic[]> = {
  "hook-exceeds-grace": [],
  "hook-cannot-run": [],
  "drain-blocked": ["pods", "autoscalers"],
  "misplaced-field": [],
  "misspelt-field": [],
  "not-checked": [],
  "grace-too-short": ["services"],
  "timeout-exceeds-grace": [],
  "shell-as-pid1": ["configuration"],
  "hook-not-in-image": [],
  "hook-stops-first": ["services", "configuration"],
  "hook-does-not-wait": ["services", "configuration"],
  "proxy-stops-first": ["services", "configuration"],
  "stopping-pod-published": ["autoscalers", "claims"],
  "downtime-strategy": ["services", "autoscalers", "claims"],
  "rwo-rolling-update": [],
  "rollout-needs-spare-node": ["autoscalers"],
  "budget-without-scale": ["pods"],
  "budget-selects-nothing": ["pods"],
  "no-readiness-probe": ["services"],
  "no-prestop": ["services", "configuration"],
  "single-replica": ["services", "autoscalers", "claims"],
  "server-cuts-requests": ["services", "configuration"],
  "balancer-outlasts-hook": ["configuration"],
};

export const rulesMisledWithout = (topic: Topic): string[] =>
  RULE_IDS.filter((id) => MISLED_WITHOUT[id]?.includes(topic) ?? true);
