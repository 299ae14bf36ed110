/** Pairs lives with pods. Events seldom have an address, so most are paired by time. */
import { median } from "simple-statistics";
import { firstIndex } from "../../analysis/digest/sorted.js";
import type { KnownPod, Moment } from "../objects/known-pods.js";
import { LONGEST_LAG_MS, type Life } from "./lives.js";
import type { Ending } from "./symptoms.js";

export interface Candidate {
  life: Life;
  ending: Ending;
}

export interface Identity {
  /** It is left out if the life can also have been another pod's. */
  pod?: KnownPod;
  /** The earliest and the latest that it can have been told to stop, by the pods that it can have been. */
  deleted?: [Moment, Moment];
}

type Deleted = KnownPod & { deleted: Moment };

const CLOCK_SKEW_MS = 250;
/** A pod's last request can come well before its deletion, if it gets few. */
const QUIET = { gaps: 5, mostMs: 60_000 };

/** Of the pods that had its address, the last one that was there when its requests began. */
export function byAddress({ firstMs, lastMs }: Life, sharing: KnownPod[]): KnownPod | undefined {
  const fitting = sharing.filter(({ createdAtMs = -Infinity, deleted }) => {
    const deletedMs = deleted?.atMs ?? Infinity;
    // With no time of creation, only a deletion near its end shows that the address was not a later pod's.
    const wasThere =
      createdAtMs > -Infinity ? createdAtMs <= firstMs + 2000 : !deleted || deletedMs <= lastMs + QUIET.mostMs;
    return wasThere && deletedMs >= firstMs - LONGEST_LAG_MS;
  });
  return fitting.sort((a, b) => (b.createdAtMs ?? 0) - (a.createdAtMs ?? 0))[0];
}

/** Pairs them in order, each life with the first pod left that fits it. */
function pair(
  lives: Candidate[],
  pods: Deleted[],
  fit: (life: Candidate, pod: Deleted) => number,
): Map<Candidate, Deleted> {
  const pairs = new Map<Candidate, Deleted>();
  const left = [...pods];
  for (const life of lives) {
    const index = firstIndex(left, (pod) => fit(life, pod) >= 0);
    const pod = left[index];
    if (pod && fit(life, pod) === 0) pairs.set(life, left.splice(index, 1)[0] as Deleted);
  }
  return pairs;
}

/**
 * Pods fall silent in the order in which they were deleted. The earliest and the latest pairing agree, unless the log
 * or the events lack a pod.
 */
export function byTime(ended: Candidate[], known: KnownPod[], errorMs: number): Map<Life, Identity> {
  const pods = known.filter((pod): pod is Deleted => pod.deleted !== undefined);
  pods.sort((a, b) => a.deleted.atMs - b.deleted.atMs);
  // A gateway can drop two pods at once that were deleted apart. Their exits still come in order.
  const delaysMs = ended.flatMap(({ life, ending }) =>
    ending.cutAtMs === undefined ? [] : ending.cutAtMs - life.lastMs,
  );
  const usualMs = delaysMs.length > 0 ? median(delaysMs) : 0;
  const keyOf = ({ life, ending }: Candidate): number =>
    ending.cutAtMs === undefined ? life.lastMs : ending.cutAtMs - usualMs;
  const lives = ended.toSorted((a, b) => keyOf(a) - keyOf(b));

  /** Below 0 if the pod was deleted too early for that life, and above 0 if too late. */
  function fit({ life, ending }: Candidate, { deleted }: Deleted): number {
    const doubtMs = errorMs + deleted.errorMs + CLOCK_SKEW_MS;
    const quietMs = Math.min(QUIET.gaps * life.gapMs, QUIET.mostMs);
    if (deleted.atMs < Math.max(life.firstMs - doubtMs, life.lastMs - LONGEST_LAG_MS)) return -1;
    return deleted.atMs > Math.min(life.lastMs + quietMs, ending.downAtMs ?? Infinity) + doubtMs ? 1 : 0;
  }
  const earliest = pair(lives, pods, fit);
  const latest = pair(lives.toReversed(), pods.toReversed(), (life, pod) => -fit(life, pod));

  function isSwappable(own: Candidate, other: Candidate | undefined): boolean {
    if (!other) return false;
    const hasExits = own.ending.cutAtMs !== undefined && other.ending.cutAtMs !== undefined;
    const noiseMs = 2 * errorMs + (hasExits ? CLOCK_SKEW_MS : 2 * Math.max(own.life.gapMs, other.life.gapMs));
    return Math.abs(keyOf(own) - keyOf(other)) <= noiseMs;
  }
  return new Map(
    lives.flatMap((candidate, index) => {
      const [first, last] = [earliest.get(candidate), latest.get(candidate)];
      if (!first || !last) return [];
      const isSure = first === last && ![lives[index - 1], lives[index + 1]].some((it) => isSwappable(candidate, it));
      const deleted = [first.deleted, last.deleted].sort((a, b) => a.atMs - b.atMs) as [Moment, Moment];
      return [[candidate.life, { pod: isSure ? first : undefined, deleted }]];
    }),
  );
}
