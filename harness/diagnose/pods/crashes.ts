/** To a gateway, a pod that crashes and stays down looks like one that stopped. This finds the signs of a crash. */
import { between } from "../../analysis/digest/sorted.js";
import type { KnownPod } from "../objects/known-pods.js";
import type { Counter } from "../tally/counter.js";
import { deletionsInLog, deletionsOf } from "./deletions.js";
import { isBroken, LONGEST_LAG_MS, silencesOf, type Life } from "./lives.js";
import type { Identity } from "./match.js";

/** The kubelet reports a crash up to this long after it, and the gateway goes on sending for up to the second time. */
const CRASH_MS = { before: 20_000, after: 15_000 };
/** A failure this long before a deletion is not of it, whatever the clocks and their rounding. */
const BEFORE_DELETION_MS = 3000;
const DELETED_LATER_MS = 10 * 60_000;

export interface CrashFinder {
  /** Whether the events or the pods show that a container of it was down at that time, and not for its deletion. */
  isShown(life: Life, atMs: number): boolean;
  /** Whether the failures that began then, and that it never came back from, are not those of a stop. */
  isLikely(life: Life, downAtMs: number): boolean;
}

export function crashFinderOf(identities: Map<Life, Identity>, known: KnownPod[], ofService: Counter): CrashFinder {
  const withNoAddress = known.filter(({ ips }) => ips.size === 0).flatMap(({ crashes }) => crashes);
  const deletions = deletionsOf(known);
  const isOneLeftOver =
    deletionsInLog(known, ofService, CRASH_MS.after).length >
    [...identities.values()].filter(({ deleted }) => deleted).length;

  function isShown(life: Life, atMs: number): boolean {
    const { pod, deleted } = identities.get(life) ?? {};
    // A crash that the events give no address for can be that of any pod with no deletion.
    const crashes = pod?.crashes ?? (deleted ? [] : withNoAddress);
    const isNear = ({ fromMs, toMs }: KnownPod["crashes"][number]): boolean =>
      atMs >= fromMs - CRASH_MS.before && atMs <= toMs + CRASH_MS.after;
    return atMs < (deleted?.[0].atMs ?? Infinity) - BEFORE_DELETION_MS && crashes.some(isNear);
  }

  /** The events reach back to that time, or have a later deletion that no address fell silent for. */
  function wasNoneDeleted(atMs: number): boolean {
    if (between(deletions, atMs - LONGEST_LAG_MS, atMs + BEFORE_DELETION_MS).length > 0) return false;
    const reachBack = (deletions[0]?.atMs ?? Infinity) < atMs;
    return between(deletions, atMs, atMs + DELETED_LATER_MS).length > 0 && (reachBack || isOneLeftOver);
  }

  function hasComeBack(life: Life): boolean {
    const failedJustBefore = ({ beforeMs }: { beforeMs: number }): boolean =>
      life.faults.filter(
        (it) => isBroken(it) && it.lastStartMs <= beforeMs && it.lastStartMs > beforeMs - CRASH_MS.after,
      ).length > 2;
    return silencesOf(life, ofService, () => false).some(failedJustBefore);
  }

  function isLikely(life: Life, downAtMs: number): boolean {
    const { deleted } = identities.get(life) ?? {};
    if (isShown(life, downAtMs)) return true;
    return deleted
      ? life.lastFaults > 1 && downAtMs < deleted[0].atMs - BEFORE_DELETION_MS
      : wasNoneDeleted(downAtMs) || hasComeBack(life);
  }
  return { isShown, isLikely };
}
