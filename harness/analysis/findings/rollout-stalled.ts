import type { Rule } from "./evidence.js";

export const rolloutStalled: Rule = ({ stall }) =>
  stall === undefined
    ? undefined
    : {
        message: `The rollout did not finish. ${stall}`,
        fix: "Let a new pod get ready while the old ones still run, or allow maxUnavailable: 1.",
      };
