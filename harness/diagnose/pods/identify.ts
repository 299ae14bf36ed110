/** Says which pod of the events each life in the log was. */
import { between } from "../../analysis/digest/sorted.js";
import { groupBy, largest } from "../../basics/tally.js";
import type { KnownPod } from "../objects/known-pods.js";
import { ipOf } from "../objects/workloads.js";
import type { Counter } from "../tally/counter.js";
import { deletionsInLog } from "./deletions.js";
import { hasFailedForGood, MISSED, type Life } from "./lives.js";
import { byAddress, byTime, type Candidate, type Identity } from "./match.js";
import { endingOf } from "./symptoms.js";

/** How much later than the others a pod may fall silent, and how late if there is no other to go by. */
const LATER_MS = { thanOthers: 3000, alone: 15_000 };

/** When the log ends, some pods have missed a few requests by chance. One counts as ended only if a deletion is left for it. */
function doubtfulEnds(
  doubtful: Candidate[],
  sure: Map<Life, Identity>,
  left: KnownPod[],
  ofService: Counter,
): Candidate[] {
  const taken = new Set([...sure.values()].flatMap(({ deleted }) => deleted ?? []));
  const inLog = deletionsInLog(left, ofService);
  const lagsMs = [...sure].map(([{ lastMs }, { deleted }]) => lastMs - (deleted?.[0].atMs ?? lastMs));
  const mostMs = lagsMs.length > 0 ? largest(lagsMs) + LATER_MS.thanOthers : LATER_MS.alone;
  const isAfterOne = ({ life: { lastMs, gapMs } }: Candidate): boolean =>
    between(inLog, lastMs - mostMs, lastMs + Math.min(3 * gapMs, LATER_MS.alone)).length > 0;
  const spare = Math.max(0, inLog.length - Math.min(sure.size, taken.size));
  return doubtful
    .filter(isAfterOne)
    .sort((a, b) => b.life.missedAfter - a.life.missedAfter)
    .slice(0, spare);
}

export function identify(lives: Life[], known: KnownPod[], errorMs: number, ofService: Counter): Map<Life, Identity> {
  if (known.length === 0) return new Map();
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
  const left = known.filter(({ ips }) => ips.size === 0);
  const isSure = ({ life }: Candidate): boolean => life.missedAfter >= MISSED.alone || life.lastFaults > 1;
  const [sure, doubtful] = [unnamed.filter(isSure), unnamed.filter((it) => !isSure(it))];
  const first = byTime(sure, left, errorMs);
  const more = doubtfulEnds(doubtful, first, left, ofService);
  return new Map([...identities, ...(more.length > 0 ? byTime([...sure, ...more], left, errorMs) : first)]);
}
