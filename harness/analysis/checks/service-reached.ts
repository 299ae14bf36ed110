import { pathOf, type Path } from "../../model/paths.js";
import type { Repeat } from "../facts/repeats.js";
import { cameJustBefore, type Termination } from "../facts/termination.js";
import { didAllStop } from "../facts/untested.js";
import { unknownIf, type CheckedFacts, type Checker } from "./checker.js";

type Router = Extract<Path["routing"], "kube-proxy" | "gateway">;

const ROUTERS: Router[] = ["kube-proxy", "gateway"];

/** One stopped pod is enough, since a router with affinity sends a client to only one. */
function whyMissed(router: Router, repeat: Repeat, facts: CheckedFacts): string | false {
  const { trial, digest, pods } = facts;
  const isService = router === "kube-proxy";
  const isRouted = (stream: number): boolean => pathOf(trial.traffic.streams[stream])?.routing === router;
  const wasReached = ({ pod, requests, fromMs }: Termination): boolean =>
    requests.some(({ stream, startMs, endMs }) => isRouted(stream) && cameJustBefore(startMs, endMs, fromMs)) ||
    (isService &&
      digest.connections.some(
        ({ address, atMs }) => cameJustBefore(atMs, atMs, fromMs) && pods.at(address, atMs)?.uid === pod,
      ));

  // `pod-traffic` reports a pod that had no traffic at all.
  const stopped = repeat.terminations.filter(({ reached }) => reached);
  if (stopped.length === 0 || stopped.some(wasReached) || didAllStop(repeat, facts)) return false;
  const pinnedBy = isService ? trial.workload?.pinnedBy : undefined;
  const wentElsewhere = repeat.requests.some(({ stream, pod }) => pod && isRouted(stream));
  if (pinnedBy === undefined && !wentElsewhere) return false;
  const what = isService ? "a connection through the Service" : "a request through the gateway";
  const why = pinnedBy === undefined ? "" : `, and its ${pinnedBy} keeps a client with some of its pods`;
  const how = pinnedBy === undefined ? "Raise --rate, or replace every pod" : "Replace every pod";
  const otherWay = isService ? " If no client uses the Service's address, send only --via ingress." : "";
  return `Nothing shows that ${what} went to a pod that stopped in repeat ${repeat.repeat}${why}. ${how}, as a rollout does.${otherWay}`;
}

/**
 * A request that the probe sends to a chosen pod arrives whatever the Service or the gateway does. So in each repeat,
 * they too must have routed to a pod that stopped.
 */
export const serviceReached: Checker = (facts) => {
  const used = ROUTERS.filter((router) => facts.trial.traffic.streams.some((it) => pathOf(it)?.routing === router));
  if (used.length === 0) return undefined;
  return unknownIf(...used.flatMap((router) => facts.repeats.map((repeat) => whyMissed(router, repeat, facts))));
};
