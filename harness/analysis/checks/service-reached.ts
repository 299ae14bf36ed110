import { pathOf } from "../../model/paths.js";
import type { Stream } from "../../model/trial.js";
import { ofType } from "../digest/digest.js";
import type { Repeat } from "../facts/repeats.js";
import { cameJustBefore, type Termination } from "../facts/termination.js";
import { unknownIf, type CheckedFacts, type Checker } from "./checker.js";

const isThroughService = (stream: Stream | undefined): boolean => pathOf(stream)?.routing === "kube-proxy";

/** If every serving pod stopped, so did the one that a client had been sent to. */
export function didAllStop(
  { fromMs, terminations }: Repeat,
  { digest, round }: Pick<CheckedFacts, "digest" | "round">,
): boolean {
  const before = ofType(digest.kubernetes, "endpoints").findLast((entry) => round.clusterTimeOf(entry) <= fromMs);
  const serving = before?.endpoints.filter(({ ready }) => ready) ?? [];
  return serving.length > 0 && serving.every(({ pod }) => terminations.some((stop) => stop.pod === pod));
}

/**
 * A request that the probe sends to a chosen pod arrives whatever the Service does. So in each repeat, the Service must
 * also have routed to a pod that stopped. One such pod is enough, since a Service with affinity routes to only one.
 */
export const serviceReached: Checker = ({ trial, digest, pods, round, repeats }) => {
  const { streams } = trial.traffic;
  if (!streams.some(isThroughService)) return undefined;
  const pinnedBy = trial.workload?.pinnedBy;

  function wasReached({ pod, requests, fromMs }: Termination): boolean {
    return (
      requests.some(
        ({ stream, startMs, endMs }) => isThroughService(streams[stream]) && cameJustBefore(startMs, endMs, fromMs),
      ) ||
      digest.connections.some(
        ({ address, atMs }) => cameJustBefore(atMs, atMs, fromMs) && pods.at(address, atMs)?.uid === pod,
      )
    );
  }

  const reasons = repeats.flatMap((facts) => {
    // `pod-traffic` reports a pod that had no traffic at all.
    const stopped = facts.terminations.filter(({ reached }) => reached);
    if (stopped.length === 0 || stopped.some(wasReached) || didAllStop(facts, { digest, round })) return [];
    const wentElsewhere = facts.requests.some(({ stream, pod }) => pod && isThroughService(streams[stream]));
    if (pinnedBy === undefined && !wentElsewhere) return [];
    const why = pinnedBy === undefined ? "" : `, and its ${pinnedBy} keeps a client with some of its pods`;
    const how = pinnedBy === undefined ? "Raise --rate, or replace every pod" : "Replace every pod";
    return (
      `Nothing shows that a connection through the Service went to a pod that stopped in repeat ${facts.repeat}${why}. ` +
      `${how}, as a rollout does. If no client uses the Service's address, send only --via ingress.`
    );
  });
  return unknownIf(...reasons);
};
