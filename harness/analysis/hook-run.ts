import { groupBy } from "../tally.js";
import type { Digest } from "./digest.js";
import type { Termination } from "./terminations.js";

/** Our watch tells of a deletion up to this long after the kubelet has acted on it. */
export const DELETION_NEWS_MS = 2000;

type Exec = Digest["kubernetes"][number] & { type: "exec-started" | "exec-ended" };

/** Returns what finds a pod's `exec` hook in the runtime's events. A probe can be an exec too, but it is over sooner. */
export function hookFinderOf({
  kubernetes,
}: Digest): (stop: Termination) => { startMs: number; endMs: number | undefined; code?: number } | undefined {
  const byPod = groupBy(
    kubernetes.filter((entry): entry is Exec => entry.type === "exec-started" || entry.type === "exec-ended"),
    ({ pod }) => pod,
  );
  return (stop) => {
    const runs = [...groupBy(byPod.get(stop.pod) ?? [], ({ exec }) => exec).values()]
      .map((events) => {
        const timeOf = (type: Exec["type"]): number | undefined =>
          events.find((event) => event.type === type)?.runtimeAtMs;
        return { startMs: timeOf("exec-started") ?? -Infinity, endMs: timeOf("exec-ended"), code: events.at(-1)?.code };
      })
      .filter(({ startMs }) => startMs >= stop.fromMs - DELETION_NEWS_MS && startMs <= stop.toMs);
    const lengthOf = ({ startMs, endMs = stop.toMs }: (typeof runs)[number]): number => endMs - startMs;
    return runs.sort((a, b) => lengthOf(b) - lengthOf(a))[0];
  };
}
