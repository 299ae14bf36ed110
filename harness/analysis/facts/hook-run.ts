import type { PodHook } from "../../record/entries.js";
import { groupBy } from "../../tally.js";
import type { Digest } from "../digest/digest.js";
import type { Termination } from "./terminations.js";

/** Our watch tells of a deletion up to this long after the kubelet has acted on it. */
export const DELETION_NEWS_MS = 2000;

type Exec = Digest["kubernetes"][number] & { type: "exec-started" | "exec-ended" };

/** A process that the kubelet ran in a container: a hook, or a probe. */
export interface ExecRun {
  container: string | undefined;
  isInSidecar: boolean;
  startMs: number;
  endMs: number | undefined;
  code?: number;
}

/** By pod. */
export function hooksOnRecord({ kubernetes }: Digest): Map<string, PodHook[]> {
  return new Map(
    kubernetes.flatMap((entry) => (entry.type === "pod" && entry.hooks ? [[entry.pod, entry.hooks]] : [])),
  );
}

/** Returns what lists the processes that the runtime started in a pod while it stopped. */
export function execsOf(digest: Digest): (stop: Termination) => ExecRun[] {
  const hooks = hooksOnRecord(digest);
  const byPod = groupBy(
    digest.kubernetes.filter((entry): entry is Exec => entry.type === "exec-started" || entry.type === "exec-ended"),
    ({ pod }) => pod,
  );
  return (stop) =>
    [...groupBy(byPod.get(stop.pod) ?? [], ({ exec }) => exec).values()]
      .map((events): ExecRun => {
        const timeOf = (type: Exec["type"]): number | undefined =>
          events.find((event) => event.type === type)?.runtimeAtMs;
        const { container, code } = events.at(-1) ?? {};
        const isInSidecar = hooks.get(stop.pod)?.some((it) => it.isSidecar && it.container === container) ?? false;
        return {
          container,
          isInSidecar,
          code,
          startMs: timeOf("exec-started") ?? -Infinity,
          endMs: timeOf("exec-ended"),
        };
      })
      .filter(({ startMs }) => startMs >= stop.fromMs - DELETION_NEWS_MS && startMs <= stop.toMs);
}

/** Returns what finds the `exec` hook that a server's signal waits for, which a native sidecar's is not. A probe is over sooner. */
export function hookFinderOf(digest: Digest): (stop: Termination) => ExecRun | undefined {
  const execs = execsOf(digest);
  return (stop) => {
    const lengthOf = ({ startMs, endMs = stop.toMs }: ExecRun): number => endMs - startMs;
    return execs(stop)
      .filter(({ isInSidecar }) => !isInSidecar)
      .sort((a, b) => lengthOf(b) - lengthOf(a))[0];
  };
}
