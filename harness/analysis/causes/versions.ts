/** Puts each loss of an upgrade down to a step and to a version. */
import type { VersionStep } from "../../model/disruptions.js";
import type { Cause } from "../../model/result.js";
import { VERSIONS_OF, type Version } from "../../model/versions.js";
import { ofType } from "../digest/digest.js";
import type { TrialFacts } from "../facts/trial-facts.js";
import type { Failure } from "./find-cause.js";

export const CAUSES_OF_A_STOP: Cause[] = [
  "routed-after-close",
  "cut-in-flight",
  "killed",
  "idle-close-race",
  "error-while-stopping",
];
// The strategy, the readiness probe and minReadySeconds that count are those of the version that is applied.
const CAUSES_OF_A_START: Cause[] = ["no-ready-endpoint", "not-listening-yet", "not-registered-yet"];

export function stepFinderOf({ digest, round }: TrialFacts): (failure: Failure) => VersionStep {
  const rollbacks = ofType(digest.harness, "injected").filter(({ step }) => step === "rollback");
  return ({ request, symptom, cause, pod }) => {
    if (pod?.stop && CAUSES_OF_A_STOP.includes(cause)) return pod.stop.step as VersionStep;
    const rollback = rollbacks.find(({ repeat }) => repeat === request.repeat);
    // A request that gets no answer ends long after what went wrong.
    const atMs = symptom === "unreachable" || symptom === "hung" ? request.startMs : request.endMs;
    return rollback && atMs >= round.clusterTimeOf(rollback) ? "rollback" : "upgrade";
  };
}

export function versionFinderOf(facts: TrialFacts): (failure: Failure) => Version | "unknown" {
  const stepOf = stepFinderOf(facts);
  const oldRevision = facts.pods.all.find(({ stop }) => stop?.step === "upgrade")?.revision;
  return (failure) => {
    const { pod, cause, symptom, basis } = failure;
    const { stops, starts } = VERSIONS_OF[stepOf(failure)];
    // Timing alone cannot tell a stopping pod's error from that of a new pod which runs beside it.
    if (symptom === "status" && basis === "inferred") return "unknown";
    if (CAUSES_OF_A_STOP.includes(cause)) return stops;
    if (CAUSES_OF_A_START.includes(cause)) return starts;
    if (pod?.revision === undefined || oldRevision === undefined) return "unknown";
    return pod.revision === oldRevision ? "old" : "new";
  };
}
