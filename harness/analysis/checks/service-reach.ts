import type { Stream, Trial } from "../../model/trial.js";
import type { Digest } from "../digest/digest.js";
import type { Pods } from "../facts/pods.js";
import type { Repeat } from "../facts/repeats.js";
import type { RoundFacts } from "../facts/round.js";
import type { Termination } from "../facts/terminations.js";

const JUST_BEFORE_MS = 5000;

const isThroughService = (stream: Stream | undefined): boolean => stream?.via === "service" || stream?.via === "proxy";

/**
 * A request that we aim at a pod reaches it whatever the Service does. So in each repeat, the Service's own routes must
 * also have led to a pod that stopped. One is enough, since a Service with affinity leads to no more.
 */
export function doubtsAboutService(
  { traffic: { streams }, workload }: Trial,
  digest: Digest,
  { pods, round }: { pods: Pods; round: RoundFacts },
  repeats: Repeat[],
): string[] {
  if (!streams.some(isThroughService)) return [];
  const pinnedBy = workload?.pinnedBy;

  function wasReached({ pod, requests, fromMs }: Termination): boolean {
    const isJustBefore = (startMs: number, endMs: number): boolean =>
      startMs <= fromMs && endMs >= fromMs - JUST_BEFORE_MS;
    return (
      requests.some(
        ({ stream, startMs, endMs }) => isThroughService(streams[stream]) && isJustBefore(startMs, endMs),
      ) ||
      digest.connections.some(({ address, atMs }) => isJustBefore(atMs, atMs) && pods.at(address, atMs)?.uid === pod)
    );
  }

  /** Whichever pod the Service had chosen was then among them. */
  function didAllStop({ fromMs, terminations }: Repeat): boolean {
    const before = digest.kubernetes
      .filter((entry) => entry.type === "endpoints")
      .findLast((entry) => round.clusterTimeOf(entry) <= fromMs);
    const serving = before?.endpoints.filter(({ ready }) => ready) ?? [];
    return serving.length > 0 && serving.every(({ pod }) => terminations.some((stop) => stop.pod === pod));
  }

  return repeats.flatMap((facts) => {
    // A pod with no traffic at all has a reason of its own.
    const stopped = facts.terminations.filter(({ reached }) => reached);
    if (stopped.length === 0 || stopped.some(wasReached) || didAllStop(facts)) return [];
    const wentElsewhere = facts.requests.some(({ stream, pod }) => pod && isThroughService(streams[stream]));
    if (pinnedBy === undefined && !wentElsewhere) return [];
    const why = pinnedBy === undefined ? "" : `, and its ${pinnedBy} keeps a client with some of its pods`;
    const how = pinnedBy === undefined ? "Raise --rate, or replace every pod" : "Replace every pod";
    return (
      `Nothing shows that a connection through the Service went to a pod that stopped in repeat ${facts.repeat}${why}. ` +
      `${how}, as a rollout does. If no client uses the Service's address, send only --via ingress.`
    );
  });
}
