import { adviceOnly } from "../../model/fixes/fix.js";
import type { Rule } from "./evidence.js";

export const rolloutStalled: Rule = ({ settlements }) => {
  const stall = settlements.find((settlement) => settlement.outcome === "stalled");
  return (
    stall && {
      message: `The rollout did not finish. ${stall.detail}`,
      fix: adviceOnly("Let a new pod get ready while the old ones still run, or allow maxUnavailable: 1"),
    }
  );
};
