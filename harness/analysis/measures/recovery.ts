import { stopsNode } from "../../model/disruptions.js";
import type { Recovery } from "../../model/result.js";
import type { TrialFacts } from "../facts/trial-facts.js";

/** How long the cluster took to recover, for each repeat in which a node went off with a pod of the trial on it. */
export function recoveriesOf({ digest: { harness, kubernetes }, repeats, round }: TrialFacts): Recovery[] {
  return repeats.flatMap(({ repeat, terminations, requests, settlement }) => {
    const dead = terminations.filter(({ step }) => stopsNode(step));
    const own = harness.filter((entry) => entry.repeat === repeat);
    const node = own.findLast((entry) => entry.type === "injected")?.node;
    if (!dead[0] || node === undefined) return [];

    const { fromMs } = dead[0];
    const offsetMs = round.clockOffsetsMs.get(repeat) ?? 0;
    const since = (atMs: number | undefined): number | null => (atMs === undefined ? null : Math.max(0, atMs - fromMs));
    const sinceByOurClock = (atMs: number | undefined): number | null => since(atMs && atMs + offsetMs);
    const ofLast = (times: (number | undefined)[]): number | undefined =>
      times.every((atMs) => atMs !== undefined) ? Math.max(...times) : undefined;

    const taintedMs = sinceByOurClock(round.nodeActedAtMs(repeat, "out-of-service"));
    const goneAtMs = dead.map(
      ({ pod }) => kubernetes.find((entry) => entry.type === "pod" && entry.pod === pod && entry.gone)?.atMs,
    );
    // Bringing the node back also withdraws the endpoints, so only a withdrawal before then counts.
    const settledAtMs = (own.findLast(({ type }) => type === "settlement")?.atMs ?? Infinity) + offsetMs;
    const withdrawnAtMs = ofLast(dead.map((termination) => termination.withdrawnAtMs)) ?? Infinity;
    const lastFailure = requests.findLast(({ error }) => error !== undefined);
    const lastOfStreams = [...new Map(requests.map((request) => [request.stream, request])).values()];
    const becameClean = settlement?.outcome === "settled" && lastOfStreams.every(({ error }) => error === undefined);
    return {
      repeat,
      node,
      nodeOffMs: sinceByOurClock(round.nodeActedAtMs(repeat, "off")),
      nodeUnknownMs: sinceByOurClock(round.nodeUnknownAtMs(repeat, node)),
      endpointsGoneMs: withdrawnAtMs < settledAtMs ? since(withdrawnAtMs) : null,
      trafficCleanMs: becameClean ? since(lastFailure?.startMs ?? fromMs) : null,
      taintedMs,
      podsGoneMs: taintedMs === null ? null : sinceByOurClock(ofLast(goneAtMs)),
      staleRoutes: own.find((entry) => entry.type === "routes-dropped")?.count ?? null,
    };
  });
}
