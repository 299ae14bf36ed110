/** The pods of one service: what the log shows of each, and what events and pods add. */
import { between } from "../../analysis/digest/sorted.js";
import type { KnownPod } from "../objects/known-pods.js";
import { counterOf, type Counter } from "../tally/counter.js";
import { LONGEST_RESTART_MS } from "../tally/store.js";
import type { ServiceTraffic } from "../tally/traffic.js";
import { crashFinderOf } from "./crashes.js";
import { deletionsOf } from "./deletions.js";
import { identify } from "./identify.js";
import { hasFailedForGood, livesOf, LONGEST_LAG_MS, MISSED, silencesOf, triesOf, type Life } from "./lives.js";
import type { Identity } from "./match.js";
import { endingOf, type Ending } from "./symptoms.js";

export interface Pod extends Life, Identity {
  ending: Ending;
  started: boolean;
  stopped: boolean;
  /** Whether the events or the pods show that a container of it was down at that time, and not for its deletion. */
  hadCrashed(this: void, atMs: number): boolean;
}

export const requestsOf = ({ addresses, unrouted }: ServiceTraffic): Counter =>
  counterOf([...addresses.flatMap(triesOf), ...unrouted.filter(({ kind }) => kind !== "retried")]);

/** An address is one pod's until a silence that is too long for a restart, or that follows a deletion. */
function livesIn({ addresses, errorMs }: ServiceTraffic, ofService: Counter, known: KnownPod[]): Life[] {
  const deletions = deletionsOf(known);
  const followsDeletion = (atMs: number): boolean => between(deletions, atMs - LONGEST_LAG_MS, atMs + 2000).length > 0;
  const split = addresses.map((traffic) => {
    const all = silencesOf(traffic, ofService, followsDeletion);
    // A slow replica of the gateway can send to a pod that has gone, well after the others have let go.
    const isAnsweredAgain = (atMs: number): boolean => (traffic.answers.at(-1)?.lastStartMs ?? 0) >= atMs;
    const silences = all.filter(
      ({ beforeMs, afterMs }) => isAnsweredAgain(afterMs) || afterMs - beforeMs > LONGEST_LAG_MS,
    );
    return { traffic, silences, parts: livesOf(traffic, silences, ofService) };
  });
  const identities = identify(
    split.flatMap(({ parts }) => parts),
    known,
    errorMs,
    ofService,
  );
  return split.flatMap(({ traffic, silences, parts }) => {
    const ends = silences.filter(({ beforeMs, afterMs }, index) => {
      const wasDeleted = (identities.get(parts[index] as Life)?.deleted?.[0].atMs ?? Infinity) < afterMs;
      return wasDeleted || afterMs - beforeMs > LONGEST_RESTART_MS;
    });
    return ends.length === silences.length ? parts : livesOf(traffic, ends, ofService);
  });
}

/** `known` are the pods of the service's own workloads. */
export function podsOf(service: ServiceTraffic, ofService: Counter, known: KnownPod[]): Pod[] {
  const { errorMs } = service;
  const lives = livesIn(service, ofService, known);
  const identities = identify(lives, known, errorMs, ofService);
  const crashes = crashFinderOf(identities, known, ofService);

  return lives.map((life) => {
    const [{ pod, deleted } = {}, ending] = [identities.get(life), endingOf(life, errorMs)];
    const deletedMs = deleted ? deleted[0].atMs - deleted[0].errorMs - errorMs : Infinity;
    const { downAtMs } = ending;
    const wasDown = downAtMs !== undefined && crashes.isLikely(life, downAtMs);
    const hadCrashed = (atMs: number): boolean => crashes.isShown(life, atMs);
    // A deletion after the log's end is no part of it.
    const wasDeleted = ofService(deletedMs, Infinity) > 0 || deletedMs <= (downAtMs ?? -Infinity);
    const stopped = !wasDown && (wasDeleted || hasFailedForGood(life) || life.missedAfter >= MISSED.alone);
    const started = life.missedBefore >= MISSED.alone || ofService(-Infinity, pod?.createdAtMs ?? -Infinity) > 0;
    return { ...life, ending, pod, deleted: wasDeleted && stopped ? deleted : undefined, started, stopped, hadCrashed };
  });
}
