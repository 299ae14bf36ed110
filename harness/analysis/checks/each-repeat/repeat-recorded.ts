import { stepsOf, type Step } from "../../../model/disruptions.js";
import type { NodeAction } from "../../../record/entries.js";
import { RUN_AGAIN } from "../../digest/digest.js";
import { unknownIf, type RepeatChecker } from "../checker.js";

const NODE_ACTIONS: Partial<Record<Step, NodeAction[]>> = {
  drain: ["cordon"],
  poweroff: ["poweroff", "off"],
  "power-cut": ["power-cut", "off"],
};

export const repeatRecorded: RepeatChecker = ({ repeat, steps, settlement, isWhole }, { trial, round }) => {
  // A step after a drain stops no pod, so the pods cannot show that it took place.
  const tookPlace = (step: Step): boolean =>
    steps.includes(step) &&
    (NODE_ACTIONS[step] ?? []).every((action) => round.nodeActedAtMs(repeat, action) !== undefined);
  const unseen = settlement?.outcome === "settled" ? stepsOf(trial.disruption).filter((step) => !tookPlace(step)) : [];
  return unknownIf(
    ...unseen.map(
      (step) => `The record has a gap: nothing shows that the ${step} of repeat ${repeat} took place. ${RUN_AGAIN}`,
    ),
    !isWhole && `The record has a gap: some requests of repeat ${repeat} have no end. ${RUN_AGAIN}`,
  );
};
