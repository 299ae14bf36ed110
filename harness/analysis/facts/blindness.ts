/** What a trial cannot be blamed for, because one of our own watches was blind. */
import type { Trial } from "../../model/trial.js";
import { isCounted, type Request } from "../../record/requests.js";
import { counted } from "../../text/quantities.js";
import { RUN_AGAIN } from "../checks/doubts.js";
import type { Digest } from "../digest/digest.js";
import { latestAt } from "../sorted.js";
import { addressBookOf } from "./addresses.js";
import type { Span } from "./overload.js";
import type { RoundFacts } from "./round.js";

/** The `ingress` path takes its pods from this watch. */
const ROUTES = "endpointslices";

export interface Blindness {
  /** Failed requests that the `ingress` path sent by routes that were out of date. */
  misrouted: Set<Request>;
  /** The repeats whose rollout was called stalled by what a blind watch had last seen. */
  stalledUnseen: Set<number>;
  /** There is one for whatever is excused, or the excuse would turn a failure into a pass. */
  doubts: string[];
}

/** The times in which a watch missed changes, by the cluster's clock. One that never saw again may have missed any. */
function blindSpansOf({ harness }: Digest, { clusterTimeOf }: RoundFacts): (Span & { watch: string })[] {
  return harness.flatMap((entry, index) => {
    if (entry.type !== "blind") return [];
    const { watch, repeat, sinceMs } = entry;
    const end = harness.slice(index).find((later) => later.type === "sighted" && later.watch === watch);
    if (end?.type === "sighted" && !end.missed) return [];
    return { watch, fromMs: clusterTimeOf({ repeat, atMs: sinceMs }), toMs: end ? clusterTimeOf(end) : Infinity };
  });
}

function misroutedIn(span: Span, { traffic }: Trial, digest: Digest, round: RoundFacts): Request[] {
  const podAt = addressBookOf(digest, round);
  const lists = digest.kubernetes.flatMap((entry) =>
    entry.type === "endpoints" ? { endpoints: entry.endpoints, atMs: round.clusterTimeOf(entry) } : [],
  );
  // A pod that was ready all along would have got its requests from routes that were up to date too.
  const during = [latestAt(lists, span.fromMs), ...lists.filter(({ atMs }) => atMs > span.fromMs && atMs <= span.toMs)];
  const stayedReady = (uid: string | undefined): boolean =>
    span.toMs < Infinity &&
    uid !== undefined &&
    during.every((list) => list?.endpoints.some(({ pod, ready }) => ready && pod === uid));
  // An injected lag counts from when we hear of a change.
  const { routeSeconds = 0, registerSeconds = 0 } = traffic.lag ?? {};
  const untilMs = span.toMs + (routeSeconds + registerSeconds) * 1000;
  return digest.requests.filter((request) => {
    const { error, stream, startMs, target = "" } = request;
    if (error === undefined || !isCounted(request) || traffic.streams[stream]?.via !== "ingress") return false;
    return startMs >= span.fromMs && startMs <= untilMs && !stayedReady(podAt(target, startMs));
  });
}

export function blindnessOf(trial: Trial, digest: Digest, round: RoundFacts): Blindness {
  const spans = blindSpansOf(digest, round);
  const ofRoutes = spans.filter(({ watch }) => watch === ROUTES);
  const misrouted = new Set(ofRoutes.flatMap((span) => misroutedIn(span, trial, digest, round)));
  const stalls = digest.harness.filter((entry) => {
    if (entry.type !== "settlement" || entry.outcome !== "stalled") return false;
    const atMs = round.clusterTimeOf(entry);
    return spans.some(({ watch, fromMs, toMs }) => watch !== "events" && fromMs <= atMs && atMs <= toMs);
  });

  const doubts = stalls.map(
    ({ repeat }) => `The rollout of repeat ${repeat} looked stalled while drainlab could not watch it. ${RUN_AGAIN}`,
  );
  if (misrouted.size > 0) {
    doubts.push(
      `${counted(misrouted.size, "request")} failed on the ingress path while drainlab's own routes were out of date, ` +
        `which says nothing about the workload. ${RUN_AGAIN}`,
    );
  }
  return { misrouted, stalledUnseen: new Set(stalls.map(({ repeat }) => repeat)), doubts };
}
