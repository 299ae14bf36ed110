import { usesGateway } from "../../../model/streams.js";
import { counted } from "../../../text/quantities.js";
import { overloadAround } from "../../facts/overload-spans.js";
import { unknownIf, type Checker } from "../checker.js";

export const LOWER_THE_LOAD = "Lower --parallel or --rate, or stop other work on the machine.";

export const overload: Checker = ({ trial, repeats, overloads, excused: { ownFailures } }) => {
  const reasons = repeats.flatMap((facts) => {
    const worst = [facts, ...facts.terminations].map((span) => overloadAround(overloads, span)).find(Boolean);
    return worst ? `The machine was overloaded in repeat ${facts.repeat}: ${worst.evidence}. ${LOWER_THE_LOAD}` : [];
  });
  const [own] = ownFailures;
  const count = counted(ownFailures.length, "request");
  const proxy = own && usesGateway(trial.traffic.streams[own.stream]) ? "the gateway" : "nginx";
  if (own) reasons.push(`${count} failed in the probe or ${proxy} itself (${own.error}). ${LOWER_THE_LOAD}`);
  return unknownIf(...reasons);
};
