/** Whether a request that the gateway sent to a pod failed for its start, for its stop, or for neither. */
import { ROUND_TRIP_MS } from "../../analysis/facts/tolerances.js";
import { groupBy } from "../../basics/tally.js";
import type { Symptom } from "../../model/paths.js";
import { isBroken } from "../pods/lives.js";
import type { Pod } from "../pods/pods.js";
import { tookMsOf } from "../pods/symptoms.js";
import type { Service } from "../service.js";
import type { Fault } from "../tally/store.js";
import { looksLikeRollout, mayBeSidecars, reasonForStatus, stopJudgeOf } from "./at-stop.js";
import { behindOneAddress } from "./behind-one-address.js";
import { cutBodyFinderOf } from "./cut-body.js";
import { dueTimesOf } from "./exit.js";
import { REASONS, type Reason } from "./reasons.js";
import { usualOf } from "./stands-out.js";

/** Clients leave for their own reasons. One that waited this long for a pod that was gone did not. */
const WAITED_MS = 1000;
const CLOCK_SKEW_MS = 250;

function remembered<Key, Value>(make: (key: Key) => Value): (key: Key) => Value {
  const made = new Map<Key, Value>();
  return (key) => (made.has(key) ? made : made.set(key, make(key))).get(key) as Value;
}

/** Failures are compared with others of their kind. */
function kindOf(fault: Fault): string {
  const { kind, status } = fault;
  if (kind === "app-error" || kind === "app-error-or-dropped") return `status ${status}`;
  if (kind !== "not-connected" && kind !== "dropped" && kind !== "no-answer") return kind;
  return tookMsOf(fault) < ROUND_TRIP_MS ? "broken at once" : "broken later";
}

/** Returns a function that finds the reason for each fault of a pod. It gives none for a client that only left. */
export function podJudgeOf(service: Service): (pod: Pod) => (fault: Fault) => Reason | undefined {
  const { pods, errorMs } = service;
  const usual = remembered((kind: string) => usualOf(pods, (fault) => kindOf(fault) === kind));
  const isAtHiddenStop = behindOneAddress(service);
  const wasCutByPod = cutBodyFinderOf(pods);

  return (pod) => {
    const { ending, deleted, stopped, started, faults } = pod;
    const deletedAtMs = deleted && deleted[0].atMs - deleted[0].errorMs - errorMs - CLOCK_SKEW_MS;
    // An app learns of its stop only after the hook. A broken connection before that shows that the hook did not run.
    const toldAtMs = (kind: string): number | undefined =>
      deletedAtMs && deletedAtMs + (kind.startsWith("status") ? dueTimesOf(pod, service).signalMs : 0);
    const riseOf = remembered(
      (kind: string) => (stopped ? usual(kind).riseOf(pod, toldAtMs(kind)) : undefined) ?? Infinity,
    );
    const hasRisen = (fault: Fault): boolean => fault.firstStartMs >= riseOf(kindOf(fault));
    const isRollout = remembered(
      (kind: string) => deleted !== undefined || looksLikeRollout(pod, riseOf(kind), service),
    );
    const ofStop = stopJudgeOf(pod, service);

    const isEarly = (fault: Fault): boolean =>
      fault.firstStartMs <= pod.firstTakenMs + 2 * errorMs && fault.lastEndMs < (deletedAtMs ?? Infinity);
    const standsOut = (some: Fault[]): boolean =>
      [...groupBy(some, kindOf)].some(([kind, own]) => usual(kind).isExceeded(pod, own));
    const broken = faults.filter(isBroken);
    const [early, final] = [broken.filter(isEarly), broken.filter(ending.isFinal)];
    const failedAsNew = (started || (pod.answers.length > 0 && early.length > 1)) && standsOut(early);
    const failedAtEnd = stopped && standsOut(final);
    const waitedInVain = (fault: Fault): boolean =>
      fault.kind === "abandoned" && tookMsOf(fault) >= WAITED_MS && ending.symptomsOf(fault).join() === "unreachable";
    const leftAtEnd = failedAtEnd || (stopped && standsOut(faults.filter(waitedInVain)));

    function ofStatus(fault: Fault): Reason {
      if (mayBeSidecars(fault) && started && fault.firstStartMs < pod.firstTakenMs) return REASONS.sidecarAtStart;
      if (!hasRisen(fault)) return REASONS.appError;
      return isRollout(kindOf(fault)) ? reasonForStatus(fault) : REASONS.rejectedOrFailing;
    }

    function ofStart(fault: Fault, symptoms: Symptom[]): Reason | undefined {
      if (!failedAsNew || !isEarly(fault)) return undefined;
      if (fault.kind === "not-connected" || symptoms.includes("refused")) return REASONS.notListening;
      return pod.answers.length > 0 && fault.firstStartMs + 2 * errorMs < pod.firstTakenMs
        ? REASONS.newPodSilent
        : undefined;
    }

    function ofNeither(fault: Fault, symptoms: Symptom[]): Reason {
      if (isAtHiddenStop(fault)) return REASONS.behindOneAddress;
      if (symptoms.join() === "hung") return REASONS.slow;
      if (pod.answers.length === 0) return REASONS.neverAnswered;
      if (fault.firstStartMs < pod.lastTakenMs || !ending.isFinal(fault)) return REASONS.cameBack;
      if (stopped) return REASONS.asUsual;
      return pod.lastFaults > 2 ? REASONS.stayedDown : REASONS.logEnds;
    }

    return (fault) => {
      const symptoms = ending.symptomsOf(fault);
      if (symptoms.includes("status")) return ofStatus(fault);
      if (fault.kind === "dropped-or-abandoned") return wasCutByPod(pod, fault) ? ofStop(fault, symptoms) : undefined;
      if (fault.kind === "abandoned") return leftAtEnd && waitedInVain(fault) ? ofStop(fault, symptoms) : undefined;
      if (pod.hadCrashed(fault.lastEndMs)) return REASONS.crashed;
      const isOfStop = (failedAtEnd && ending.isFinal(fault)) || hasRisen(fault);
      return ofStart(fault, symptoms) ?? (isOfStop ? ofStop(fault, symptoms) : ofNeither(fault, symptoms));
    };
  };
}
