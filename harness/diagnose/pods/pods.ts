/** The pods of one service: what the log shows of each, and what events and pods add. */
import { groupBy } from "../../basics/tally.js";
import type { KnownPod } from "../objects/known-pods.js";
import { counterOf, type Counter } from "../tally/counter.js";
import type { ServiceTraffic } from "../tally/traffic.js";
import { livesOf, silencesOf, triesOf, type Life } from "./lives.js";
import { byAddress, byTime, ipOf, type Candidate, type Identity } from "./match.js";
import { endingOf, type Ending } from "./symptoms.js";

export interface Pod extends Life, Identity {
  ending: Ending;
  started: boolean;
  stopped: boolean;
  /** A container of it ended at its last failures, though the pod was not being deleted. */
  crashed: boolean;
}

/** A crashed container is started again within 5 minutes. An address that is silent for longer has a new pod. */
const LONGEST_RESTART_MS = 330_000;
/** How many requests a pod must miss to count as stopped, or as new. With other evidence, fewer are enough. */
export const MISSED = { alone: 8, withEvidence: 2 };
const CRASH_NEWS_MS = 3000;

const hasFailedForGood = ({ lastFaults, missedAfter }: Life): boolean =>
  lastFaults >= 3 || (lastFaults > 0 && missedAfter >= MISSED.withEvidence);

export const requestsOf = ({ addresses, unrouted }: ServiceTraffic): Counter =>
  counterOf([...addresses.flatMap(triesOf), ...unrouted.filter(({ kind }) => kind !== "retried")]);

function identify(lives: Life[], known: KnownPod[], errorMs: number): Map<Life, Identity> {
  const sharing = groupBy(
    known.flatMap((pod) => [...pod.ips].map((ip) => ({ ip, pod }))),
    ({ ip }) => ip,
  );
  const identities = new Map<Life, Identity>();
  const unnamed: Candidate[] = [];
  for (const life of lives) {
    const pod = byAddress(life, sharing.get(ipOf(life.address))?.map((it) => it.pod) ?? []);
    if (pod) identities.set(life, { pod, deleted: pod.deleted && [pod.deleted, pod.deleted] });
    else if (life.missedAfter >= MISSED.withEvidence || hasFailedForGood(life))
      unnamed.push({ life, ending: endingOf(life, errorMs) });
  }
  const taken = new Set([...identities.values()].map(({ pod }) => pod));
  const left = known.filter((pod) => !taken.has(pod) && pod.ips.size === 0);
  return new Map([...identities, ...byTime(unnamed, left, errorMs)]);
}

/** `known` are the pods of the service's own workloads. */
export function podsOf(service: ServiceTraffic, ofService: Counter, known: KnownPod[]): Pod[] {
  const { addresses, errorMs } = service;
  const split = addresses.map((traffic) => {
    const silences = silencesOf(traffic, ofService);
    return { traffic, silences, parts: livesOf(traffic, silences, ofService) };
  });
  const ofParts = identify(
    split.flatMap(({ parts }) => parts),
    known,
    errorMs,
  );

  const lives = split.flatMap(({ traffic, silences, parts }) => {
    const ends = silences.filter(({ beforeMs, afterMs }, index) => {
      const wasDeleted = (ofParts.get(parts[index] as Life)?.deleted?.[0].atMs ?? Infinity) < afterMs;
      return wasDeleted || afterMs - beforeMs > LONGEST_RESTART_MS;
    });
    return ends.length === silences.length ? parts : livesOf(traffic, ends, ofService);
  });
  const identities = identify(lives, known, errorMs);

  return lives.map((life) => {
    const [{ pod, deleted } = {}, ending] = [identities.get(life), endingOf(life, errorMs)];
    const isNearEnd = ({ atMs }: { atMs: number }): boolean =>
      Math.abs(atMs - (ending.downAtMs ?? Infinity)) <= CRASH_NEWS_MS;
    const deletedMs = deleted?.[0].atMs ?? Infinity;
    const crashed = pod?.exits.some((exit) => isNearEnd(exit) && exit.atMs < deletedMs - CRASH_NEWS_MS) ?? false;
    // A deletion after the log's end is no part of it.
    const wasDeleted =
      ofService(deletedMs - errorMs, Infinity) > 0 || deletedMs <= (ending.downAtMs ?? -Infinity) + errorMs;
    const stopped = !crashed && (wasDeleted || hasFailedForGood(life) || life.missedAfter >= MISSED.alone);
    const started = life.missedBefore >= MISSED.alone || ofService(-Infinity, pod?.createdAtMs ?? -Infinity) > 0;
    return { ...life, ending, pod, deleted: wasDeleted && !crashed ? deleted : undefined, started, stopped, crashed };
  });
}
