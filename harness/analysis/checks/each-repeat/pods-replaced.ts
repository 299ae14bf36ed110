import { RUN_AGAIN } from "../../digest/digest.js";
import type { Repeat } from "../../facts/repeats.js";
import { unknownIf, type RepeatChecker } from "../checker.js";

function whyUnfinished({ repeat, settlement, terminations, othersReplaced, steps, victims }: Repeat): string | false {
  if (settlement?.outcome === "blocked") return `The drain was blocked in repeat ${repeat}, which ended the trial.`;
  const unfinished = settlement?.outcome === "unfinished" ? settlement.detail : undefined;
  if (terminations.length + othersReplaced === 0 && steps.join() !== "gateway-restart") {
    const hint = steps.includes("command")
      ? "If the change comes later, raise --duration. If it is to another workload, name that with --also-watch."
      : "";
    return `No pod was replaced in repeat ${repeat}, so nothing was tested. ${unfinished ?? hint}`.trim();
  }
  if (unfinished !== undefined) return `The disruption did not finish in repeat ${repeat}. ${unfinished}`;
  const lacksPods =
    settlement?.outcome === "settled" && terminations.filter(({ gone }) => gone).length < victims.length;
  return lacksPods && `The record has a gap: not every pod of repeat ${repeat} was seen to go. ${RUN_AGAIN}`;
}

export const podsReplaced: RepeatChecker = (facts, { gatewayRestarts }) => {
  const untestedGateway =
    gatewayRestarts.some(({ repeat, stopped }) => repeat === facts.repeat && stopped === 0) &&
    `No pod of the gateway was seen to stop under traffic in repeat ${facts.repeat}. ${RUN_AGAIN}`;
  const idle = (facts.terminations.length > 0 ? facts.idleSteps : []).map(
    (step) =>
      `The ${step} of repeat ${facts.repeat} found no pod to stop, since the step before it left none on the node. Raise \`replicas\`.`,
  );
  return unknownIf(whyUnfinished(facts) || untestedGateway, ...idle);
};
