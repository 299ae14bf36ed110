/** What a trial cannot be blamed for, because one of drainlab's own watches was interrupted. */
import { pathOf } from "../../model/paths.js";
import { isCounted, type Request } from "../../record/requests.js";
import { ofType } from "../digest/digest.js";
import { latestAt } from "../digest/sorted.js";
import { addressBookOf } from "../facts/addresses.js";
import type { Span } from "../facts/overload.js";
import type { TrialFacts } from "../facts/trial-facts.js";

/** A path that picks endpoints by itself takes them from this watch. */
const ROUTES = "endpointslices";

/** When a watch missed changes, by the cluster's clock. A watch that never resumed may have missed any later one. */
function outagesOf({ digest: { harness }, round: { clusterTimeOf } }: TrialFacts): (Span & { watch: string })[] {
  return harness.flatMap((entry, index) => {
    if (entry.type !== "blind") return [];
    const { watch, repeat, sinceMs } = entry;
    const end = harness.slice(index).find((later) => later.type === "sighted" && later.watch === watch);
    if (end?.type === "sighted" && !end.missed) return [];
    return { watch, fromMs: clusterTimeOf({ repeat, atMs: sinceMs }), toMs: end ? clusterTimeOf(end) : Infinity };
  });
}

function misroutedIn(span: Span, { trial: { traffic }, digest, round }: TrialFacts): Request[] {
  const podAt = addressBookOf(digest, round);
  const lists = ofType(digest.kubernetes, "endpoints").map((it) => ({ ...it, atMs: round.clusterTimeOf(it) }));
  // A pod that was ready all along would have got its requests from routes that were up to date too.
  const during = [latestAt(lists, span.fromMs), ...lists.filter(({ atMs }) => atMs > span.fromMs && atMs <= span.toMs)];
  const stayedReady = (uid: string | undefined): boolean =>
    span.toMs < Infinity &&
    uid !== undefined &&
    during.every((list) => list?.endpoints.some(({ pod, ready }) => ready && pod === uid));
  // An injected lag starts when the watch reports a change.
  const { routeSeconds = 0, registerSeconds = 0 } = traffic.lag ?? {};
  const untilMs = span.toMs + (routeSeconds + registerSeconds) * 1000;
  return digest.requests.filter((request) => {
    const { error, stream, startMs, target = "" } = request;
    if (error === undefined || !isCounted(request)) return false;
    if (!pathOf(traffic.streams[stream])?.followsEndpoints) return false;
    return startMs >= span.fromMs && startMs <= untilMs && !stayedReady(podAt(target, startMs));
  });
}

/** The failed requests that went by outdated routes, and the repeats that only looked stalled to a stopped watch. */
export function excusedByWatchOutages(facts: TrialFacts): { misrouted: Set<Request>; stalledRepeats: number[] } {
  const { digest, round } = facts;
  const spans = outagesOf(facts);
  const ofRoutes = spans.filter(({ watch }) => watch === ROUTES);
  const misrouted = new Set(ofRoutes.flatMap((span) => misroutedIn(span, facts)));
  const stalls = ofType(digest.harness, "settlement").filter((entry) => {
    if (entry.outcome !== "stalled") return false;
    const atMs = round.clusterTimeOf(entry);
    return spans.some(({ watch, fromMs, toMs }) => watch !== "events" && fromMs <= atMs && atMs <= toMs);
  });
  return { misrouted, stalledRepeats: stalls.map(({ repeat }) => repeat) };
}
