/** The cause of a failure that belongs to a pod's stop. */
import { ROUND_TRIP_MS } from "../../analysis/facts/tolerances.js";
import type { Symptom } from "../../model/paths.js";
import { isBroken } from "../pods/lives.js";
import type { Pod } from "../pods/pods.js";
import { tookMsOf } from "../pods/symptoms.js";
import type { Service } from "../service.js";
import type { Fault } from "../tally/store.js";
import { reasonForCut } from "./exit.js";
import { REASONS, type Reason } from "./reasons.js";

/** A node is reported as not ready within this time. */
const NODE_NEWS_MS = 120_000;
/** With no deletion to go by, errors are a stop's only if they last no longer than a lag, and follow a new pod this closely. */
const REJECTING_MS = { most: 15_000, newPodBefore: 60_000, newPodAfter: 3000 };

/** Istio's gateway logs the same 503 for the app's own, and for one that the pod's sidecar gave in its place. */
export const mayBeSidecars = ({ kind, status }: Fault): boolean => kind === "app-error-or-dropped" && status === 503;

/** People also replace pods because they fail. Then the errors come before the new pod, and go on for longer. */
export function looksLikeRollout(pod: Pod, riseAtMs: number, { pods }: Service): boolean {
  const { most, newPodBefore, newPodAfter } = REJECTING_MS;
  const isSuccessor = (other: Pod): boolean =>
    other !== pod &&
    other.started &&
    other.firstTakenMs >= riseAtMs - newPodBefore &&
    other.firstTakenMs <= riseAtMs + newPodAfter;
  return pod.lastMs - riseAtMs <= most && pods.some(isSuccessor);
}

export function reasonForStatus(fault: Fault): Reason {
  const isQuick = tookMsOf(fault) < ROUND_TRIP_MS;
  if (mayBeSidecars(fault)) return isQuick ? REASONS.sidecarAtOnce : REASONS.sidecarLater;
  return fault.kind === "app-error-or-dropped" && isQuick ? REASONS.idleCloseOrError : REASONS.rejected;
}

/** Returns a function that finds the reason for each broken connection to a stopping pod. */
export function stopJudgeOf(pod: Pod, service: Service): (fault: Fault, symptoms: Symptom[]) => Reason {
  const { ending, deleted, lastAnswerMs } = pod;
  const lostAt = ({ nodeLostAtMs = Infinity }): boolean => Math.abs(nodeLostAtMs - lastAnswerMs) <= NODE_NEWS_MS;
  const lostItsNode =
    ending.cutAtMs === undefined && (pod.pod ? lostAt(pod.pod) : !deleted && service.known.some(lostAt));
  // A node that is off neither refuses nor resets.
  const hadNode = (fault: Fault): boolean =>
    isBroken(fault) && ending.isFinal(fault) && ["refused", "dropped"].includes(ending.symptomsOf(fault).join());
  const showedStop = deleted !== undefined || pod.faults.some(hadNode);

  return (fault, symptoms) => {
    const [symptom] = symptoms;
    if (lostItsNode && ending.isFinal(fault)) return REASONS.nodeLost;
    if (symptoms.includes("dropped")) {
      if (symptoms.length > 1)
        return showedStop || symptom === "refused" ? REASONS.closedOrCut : REASONS.closedOrNodeLost;
      if (ending.isFinal(fault)) return reasonForCut(pod, fault.lastEndMs, service);
      return fault.kind === "dropped" && tookMsOf(fault) < ROUND_TRIP_MS ? REASONS.idleClose : REASONS.cut;
    }
    if (symptom === "hung") return ending.isFinal(fault) && !showedStop ? REASONS.closedOrNodeLost : REASONS.slow;
    return symptom === "refused" || showedStop ? REASONS.closed : REASONS.closedOrNodeLost;
  };
}
