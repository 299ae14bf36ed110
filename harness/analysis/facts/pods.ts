import type { Request } from "../../record/requests.js";
import type { Digest } from "../digest/digest.js";
import { addressBookOf } from "./addresses.js";
import type { Span } from "./overload.js";
import type { RoundFacts } from "./round.js";
import type { Termination } from "./termination.js";

/** A pod of the workload from its creation on, whether or not it was stopped. Times are the cluster's. */
export interface Pod {
  uid: string;
  name: string;
  node?: string;
  revision?: string;
  createdAtMs: number;
  /** When its endpoint was first ready, and when it then stopped being so. */
  readyAtMs?: number;
  withdrawnAtMs?: number;
  /** Each time that its endpoint stopped being ready, and then was ready again. */
  lapses: Span[];
  goneAtMs?: number;
  listeningAtMs: number | undefined;
  /** The start of the first request that it answered, and the end of the last. */
  firstAnswerMs?: number;
  lastAnswerMs?: number;
  /** A request that is known to have gone to it got no connection, before it had answered any. */
  wasLate: boolean;
  /** When drainlab learned of each exit of a container, crashes included. */
  endsAtMs: number[];
  stop: Termination | undefined;
}

export interface Pods {
  all: Pod[];
  /** How many endpoints were ready, at each change. */
  readyCounts: { atMs: number; ready: number }[];
  at(address: string, atMs: number): Pod | undefined;
  /** The pod that a request is known to have gone to, by its answer, the pod's log or the `ingress` path. */
  of(request: Request): Pod | undefined;
}

export function podsOf(digest: Digest, terminations: Termination[], round: RoundFacts): Pods {
  const byUid = new Map<string | undefined, Pod>();
  const readyCounts: Pods["readyCounts"] = [];
  const stops = new Map(terminations.map((stop) => [stop.pod, stop]));
  const endCounts = new Map<Pod, number>();
  const unreadySince = new Map<Pod, number>();

  function podNamed(uid: string, createdAtMs: number): Pod {
    const listeningAtMs = digest.logs.get(uid)?.listening?.atMs;
    const stop = stops.get(uid);
    const unseen = { wasLate: false, endsAtMs: [], lapses: [] };
    const pod = byUid.get(uid) ?? { uid, name: uid, createdAtMs, listeningAtMs, stop, ...unseen };
    byUid.set(uid, pod);
    return pod;
  }

  let wereReady: Pod[] = [];
  for (const entry of digest.kubernetes) {
    const atMs = round.clusterTimeOf(entry);
    if (entry.type === "pod") {
      const pod = Object.assign(podNamed(entry.pod, atMs), {
        name: entry.name,
        node: entry.node,
        revision: entry.revision,
      });
      if (entry.gone) pod.goneAtMs ??= atMs;
      const ends = entry.containers.reduce((sum, { restarts, exit }) => sum + restarts + (exit ? 1 : 0), 0);
      if (ends > (endCounts.get(pod) ?? 0)) pod.endsAtMs.push(atMs);
      endCounts.set(pod, ends);
    } else if (entry.type === "container-exit") {
      podNamed(entry.pod, atMs).endsAtMs.push(entry.exitedAtMs);
    } else if (entry.type === "endpoints") {
      const ready = entry.endpoints.filter((endpoint) => endpoint.ready);
      const areReady = ready.flatMap(({ pod }) => (pod === undefined ? [] : podNamed(pod, atMs)));
      for (const pod of areReady) {
        pod.readyAtMs ??= atMs;
        const fromMs = unreadySince.get(pod);
        if (fromMs !== undefined) pod.lapses.push({ fromMs, toMs: atMs });
        unreadySince.delete(pod);
      }
      for (const pod of wereReady.filter((other) => !areReady.includes(other))) {
        pod.withdrawnAtMs ??= atMs;
        unreadySince.set(pod, atMs);
      }
      wereReady = areReady;
      if (readyCounts.at(-1)?.ready !== ready.length) readyCounts.push({ atMs, ready: ready.length });
    }
  }

  const uidAt = addressBookOf(digest, round);
  const at: Pods["at"] = (address, atMs) => byUid.get(uidAt(address, atMs));
  const of: Pods["of"] = ({ pod, target, startMs }) => byUid.get(pod) ?? (target ? at(target, startMs) : undefined);

  for (const request of digest.requests) {
    const pod = of(request);
    if (pod && request.connected === false && pod.firstAnswerMs === undefined) pod.wasLate = true;
    if (!pod || !request.answeredByPod) continue;
    pod.firstAnswerMs ??= request.startMs;
    pod.lastAnswerMs = Math.max(pod.lastAnswerMs ?? 0, request.endMs);
  }
  return { all: [...byUid.values()], readyCounts, at, of };
}
