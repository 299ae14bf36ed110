import { counted } from "../../../text/quantities.js";
import { RUN_AGAIN } from "../../digest/digest.js";
import { unknownIf, type Checker } from "../checker.js";

export const watchOutage: Checker = ({ excused }) => {
  const { stalledRepeats, misrouted } = excused.byWatch;
  return unknownIf(
    ...stalledRepeats.map(
      (repeat) => `The rollout of repeat ${repeat} looked stalled while drainlab could not watch it. ${RUN_AGAIN}`,
    ),
    misrouted.size > 0 &&
      `${counted(misrouted.size, "request")} failed on the ingress path while drainlab's own routes were out of date, ` +
        `which says nothing about the workload. ${RUN_AGAIN}`,
  );
};
