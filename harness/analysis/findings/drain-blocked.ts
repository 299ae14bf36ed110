import { adviceOnly } from "../../model/fixes/fix.js";
import type { Rule } from "./evidence.js";
import { oneAtATime } from "./ready-pod.js";

export const drainBlocked: Rule = ({ settlements, settings, trial }) => {
  const blocked = settlements.find((settlement) => settlement.outcome === "blocked");
  if (!blocked) return undefined;
  const { budgets, detail } = blocked;
  const which = `PodDisruptionBudget${budgets.length > 1 ? "s" : ""} ${budgets.join(" and ")}`.trim();
  const message = `The drain could not finish, because of the ${which}. The API server kept answering:\n${detail}`;
  if (budgets.length > 1) return { message, fix: adviceOnly("Let only one budget select each pod") };
  // Only lint can tell a budget that never allows an eviction from one that waits for a new pod.
  if (trial.workload?.lint.some(({ id }) => id === "drain-blocked"))
    return {
      message,
      fix: {
        advice: "Allow one eviction, in place of the budget's present limit",
        changes: oneAtATime(settings.replicas),
      },
    };
  return {
    message,
    fix: adviceOnly(
      "Allow one eviction, with maxUnavailable: 1 or with more replicas than minAvailable, and leave the new pod room to get ready",
    ),
  };
};
