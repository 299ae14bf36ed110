/** The cause of a request that the gateway sent to a pod. */
import type { Symptom } from "../../model/paths.js";
import type { Pod } from "../pods/pods.js";
import { tookMsOf } from "../pods/symptoms.js";
import type { Service } from "../service.js";
import type { Fault } from "../tally/traffic.js";
import { behindOneAddress } from "./behind-one-address.js";
import { cutBodyFinderOf } from "./cut-body.js";
import { dueTimesOf, reasonForCut } from "./exit.js";
import { REASONS, type Reason } from "./reasons.js";
import { LONGEST_STOP_MS, riseFinderOf, type RiseFinder } from "./stands-out.js";

/** A connection that was closed as it was used fails within this time. */
const ROUND_TRIP_MS = 100;
/** Clients leave for their own reasons. One that waited this long for a pod that was gone did not. */
const WAITED_MS = 1000;
/** A node is reported as not ready within this time. */
const NODE_NEWS_MS = 120_000;
const CLOCK_SKEW_MS = 250;

function remembered<Key, Value>(make: (key: Key) => Value): (key: Key) => Value {
  const made = new Map<Key, Value>();
  return (key) => (made.has(key) ? made : made.set(key, make(key))).get(key) as Value;
}

/** Failures are compared with others of their kind. */
function kindOf({ kind, status }: Fault): string {
  if (kind === "app-error" || kind === "app-error-or-dropped") return `status ${status}`;
  return kind === "not-connected" || kind === "dropped" ? "no-answer" : kind;
}

/** Returns a function that finds the reason for each fault of a pod. It gives none for a client that only left. */
export function podJudgeOf(service: Service): (pod: Pod) => (fault: Fault) => Reason | undefined {
  const { pods, errorMs, known } = service;
  const finderOf = remembered((kind: string): RiseFinder => riseFinderOf(pods, (fault) => kindOf(fault) === kind));
  const isAtHiddenStop = behindOneAddress(service);
  const wasCutByPod = cutBodyFinderOf(pods);

  return (pod) => {
    const { ending, deleted, stopped, lastAnswerMs } = pod;
    const toldAtMs =
      deleted && deleted[0].atMs - deleted[0].errorMs - errorMs - CLOCK_SKEW_MS + dueTimesOf(pod, service).signalMs;
    const riseOf = remembered((kind: string) => (stopped ? finderOf(kind)(pod, toldAtMs) : undefined) ?? Infinity);
    const isOfStop = (fault: Fault): boolean => fault.firstStartMs >= riseOf(kindOf(fault));
    const lostAt = ({ nodeLostAtMs = Infinity }): boolean => Math.abs(nodeLostAtMs - lastAnswerMs) <= NODE_NEWS_MS;
    const lostItsNode =
      stopped && ending.cutAtMs === undefined && (pod.pod ? lostAt(pod.pod) : !deleted && known.some(lostAt));
    const showedStop =
      deleted !== undefined ||
      pod.faults.some(
        (it) =>
          it.kind !== "dropped-or-abandoned" &&
          ending.isFinal(it) &&
          ["refused", "dropped"].includes(ending.symptomsOf(it).join()),
      );
    const hasSuccessor = (atMs: number): boolean =>
      pods.some(
        (other) =>
          other.started &&
          other.firstTakenMs <= atMs + LONGEST_STOP_MS &&
          other.firstTakenMs >= atMs - LONGEST_STOP_MS &&
          other !== pod,
      );
    const wasReplaced = remembered(hasSuccessor);

    function ofStatus(fault: Fault): Reason {
      const mayBeSidecars = fault.kind === "app-error-or-dropped" && fault.status === 503;
      if (mayBeSidecars && pod.started && fault.firstStartMs < pod.firstTakenMs) return REASONS.sidecarAtStart;
      if (!isOfStop(fault)) return REASONS.appError;
      if (!deleted && !wasReplaced(riseOf(kindOf(fault)))) return REASONS.rejectedOrFailing;
      if (mayBeSidecars) return tookMsOf(fault) < ROUND_TRIP_MS ? REASONS.sidecarAtOnce : REASONS.sidecarLater;
      return fault.kind === "app-error" || tookMsOf(fault) >= ROUND_TRIP_MS
        ? REASONS.rejected
        : REASONS.idleCloseOrError;
    }

    function ofStop(fault: Fault, symptoms: Symptom[]): Reason {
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
    }

    function ofStart(fault: Fault, symptoms: Symptom[]): Reason | undefined {
      if (fault.firstStartMs > pod.firstTakenMs + 2 * errorMs || (deleted && fault.lastEndMs >= (toldAtMs ?? 0)))
        return undefined;
      const hasAnswered = pod.answers.length > 0;
      const isNew =
        pod.started || (hasAnswered && pod.faults.filter((it) => it.firstStartMs < pod.firstTakenMs).length > 1);
      if (!isNew) return undefined;
      if (fault.kind === "not-connected" || symptoms.includes("refused")) return REASONS.notListening;
      return hasAnswered && fault.firstStartMs + 2 * errorMs < pod.firstTakenMs ? REASONS.newPodSilent : undefined;
    }

    return (fault) => {
      const symptoms = ending.symptomsOf(fault);
      if (symptoms.includes("status")) return ofStatus(fault);
      if (fault.kind === "dropped-or-abandoned") return wasCutByPod(pod, fault) ? ofStop(fault, symptoms) : undefined;
      if (fault.kind === "abandoned") {
        const waitedInVain = stopped && tookMsOf(fault) >= WAITED_MS && symptoms.join() === "unreachable";
        return waitedInVain ? ofStop(fault, symptoms) : undefined;
      }
      const ofNewPod = ofStart(fault, symptoms);
      if (ofNewPod) return ofNewPod;
      if (pod.pod?.exits.some(({ atMs }) => atMs < (toldAtMs ?? Infinity) && Math.abs(atMs - fault.lastEndMs) <= 3000))
        return REASONS.crashed;
      if (stopped && (ending.isFinal(fault) || isOfStop(fault))) return ofStop(fault, symptoms);
      if (pod.crashed && ending.isFinal(fault)) return REASONS.crashed;
      if (isAtHiddenStop(fault)) return REASONS.behindOneAddress;
      if (fault.firstStartMs >= pod.lastTakenMs && ending.isFinal(fault)) return REASONS.logEnds;
      return symptoms.join() === "hung" ? REASONS.slow : REASONS.cameBack;
    };
  };
}
