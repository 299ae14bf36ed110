import { adviceOnly } from "../../model/fixes/fix.js";
import type { Rule } from "./evidence.js";

export const drainBlocked: Rule = ({ settlements }) => {
  const blocked = settlements.find((settlement) => settlement.outcome === "blocked");
  if (!blocked) return undefined;
  const { budgets, detail } = blocked;
  const which = `PodDisruptionBudget${budgets.length > 1 ? "s" : ""} ${budgets.join(" and ")}`.trim();
  return {
    message: `The drain could not finish, because of the ${which}. The API server kept answering:\n${detail}`,
    fix: adviceOnly(
      budgets.length > 1
        ? "Let only one budget select each pod"
        : "Allow one eviction, with maxUnavailable: 1 or with more replicas than minAvailable, and leave the new pod room to get ready",
    ),
  };
};
