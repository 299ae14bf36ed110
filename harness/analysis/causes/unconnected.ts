/** The causes of a request that got no connection to a server. */
import { between, latestAt } from "../digest/sorted.js";
import { exitTimesOf } from "../facts/termination.js";
import { ROUTE_LAG_MS, TOLERANCE_MS } from "../facts/tolerances.js";
import {
  couldReach,
  endedAtClose,
  isQuick,
  RESET_ENTRY_MS,
  toldAtMs,
  UNANSWERED_ENTRY_MS,
  type Case,
  type Match,
  type Rule,
} from "./rule.js";

// The engine reports a node as off this long after its network went.
const OFF_NEWS_MS = 2000;

/** Whether no endpoint was ready at some time in the `backMs` before the request. */
function wasEmpty({ pods: { readyCounts }, request: { startMs } }: Omit<Case, "pod">, backMs: number): boolean {
  const fromMs = startMs - backMs;
  return [latestAt(readyCounts, fromMs), ...between(readyCounts, fromMs, startMs)].some((count) => count?.ready === 0);
}

export function noReadyEndpoint(facts: Omit<Case, "pod">): Match {
  // With no endpoint kube-proxy rejects at once. With only terminating ones it still uses them, and they may be gone.
  const isUnrouted = ["no-route", "refused", "unreachable"].includes(facts.symptom);
  return isUnrouted && wasEmpty(facts, facts.isKnown ? 0 : TOLERANCE_MS) && "fits";
}

export function notRegisteredYet(facts: Omit<Case, "pod">): Match {
  if (facts.symptom === "no-route") return facts.pods.readyCounts.length > 0 && "fits";
  return facts.symptom === "refused" && !facts.isKnown && wasEmpty(facts, ROUTE_LAG_MS) && "fits";
}

export const nodeUnreachable: Rule = (facts) => {
  const { request, symptom, pod } = facts;
  const { stop } = pod;
  if (!stop || symptom === "status" || symptom === "no-route") return false;
  const isSilent = symptom === "unreachable" || symptom === "hung";
  if (stop.step === "power-cut") {
    // A node that is off neither refuses nor resets, but one that is being cut off does.
    const isInTime = request.endMs >= stop.fromMs && (isSilent || request.startMs <= stop.toMs + TOLERANCE_MS);
    return isInTime && couldReach(facts, UNANSWERED_ENTRY_MS);
  }
  if (stop.step !== "poweroff" || !stop.gone || !isSilent) return false;
  // Until the node is off, a pod that has ended is as closed as any other.
  const wentWithNode = symptom === "hung" || exitTimesOf(stop).length === 0;
  const offAtMs = stop.toMs - (wentWithNode ? OFF_NEWS_MS : 0);
  const busyUntilMs = request.openedMs === undefined ? request.startMs + request.workMs : request.endMs;
  const neededNodeUntilMs = symptom === "hung" ? busyUntilMs : request.startMs;
  return neededNodeUntilMs >= offAtMs && couldReach(facts, UNANSWERED_ENTRY_MS);
};

export const routedAfterClose: Rule = (facts) => {
  const { request, symptom, pod, isReused } = facts;
  const { stop } = pod;
  if (!stop || stop.step === "power-cut") return false;
  if (symptom === "dropped") {
    // The kernel had accepted the connection, and the server closed its listener before taking it.
    return endedAtClose(facts) && !isReused && request.arrivedMs === undefined && isQuick(facts) && "fits";
  }
  if (symptom !== "refused" && symptom !== "unreachable") return false;

  const [exit] = exitTimesOf(stop);
  // A closed listener refuses. A connection goes unanswered only once the pod's network is gone.
  // With a sidecar the listener is the proxy's, and not the one whose closing the server logs.
  const isOfServer = symptom === "refused" && facts.trial.settings.sidecar !== "container";
  const closedAtMs = isOfServer ? (stop.closedAtMs ?? exit?.fromMs) : exit?.fromMs;
  if (closedAtMs !== undefined && request.startMs >= closedAtMs - TOLERANCE_MS)
    return couldReach(facts, RESET_ENTRY_MS);
  const mayHaveClosed = closedAtMs === undefined || (symptom === "refused" && !stop.logIsWhole);
  // An unseen closing is already a guess, so an unseen stale route is not assumed as well.
  return mayHaveClosed && request.endMs >= toldAtMs(stop, facts) - TOLERANCE_MS && couldReach(facts, 0) && "may";
};

export const notListeningYet: Rule = ({ request: { startMs }, symptom, pod }) => {
  const { readyAtMs = Infinity, listeningAtMs, firstAnswerMs, wasLate } = pod;
  if (symptom !== "refused" || startMs < readyAtMs - TOLERANCE_MS) return false;
  // A pod that has answered was listening, whatever a later process in it logs.
  if (startMs >= (firstAnswerMs ?? Infinity)) return false;
  if (listeningAtMs !== undefined) return startMs <= listeningAtMs && "fits";
  return firstAnswerMs !== undefined && (wasLate ? "fits" : "may");
};
