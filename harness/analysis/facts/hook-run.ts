import { groupBy } from "../../basics/tally.js";
import type { PodHook } from "../../record/entries.js";
import { ofType, type Digest } from "../digest/digest.js";
import type { Termination } from "./termination.js";
import { DELETION_NEWS_MS } from "./tolerances.js";

type Exec = Digest["kubernetes"][number] & { type: "exec-started" | "exec-ended" };

/** A process that the kubelet ran in a container: a hook, or a probe. */
export interface ExecRun {
  container: string | undefined;
  isInSidecar: boolean;
  startMs: number;
  endMs: number | undefined;
  code?: number;
}

export function hooksOnRecord({ kubernetes }: Digest, pod: string): PodHook[] {
  return ofType(kubernetes, "pod").findLast((entry) => entry.pod === pod && entry.hooks)?.hooks ?? [];
}

/** The processes that the runtime started in a pod while it stopped. */
export function execsOf(digest: Digest, stop: Termination): ExecRun[] {
  const hooks = hooksOnRecord(digest, stop.pod);
  const entries = digest.kubernetes.filter(
    (entry): entry is Exec => (entry.type === "exec-started" || entry.type === "exec-ended") && entry.pod === stop.pod,
  );
  return [...groupBy(entries, ({ exec }) => exec).values()]
    .map((events): ExecRun => {
      const { container, code } = events.at(-1) ?? {};
      const isInSidecar = hooks.some((it) => it.isSidecar && it.container === container);
      const startMs = ofType(events, "exec-started")[0]?.runtimeAtMs ?? -Infinity;
      return { container, isInSidecar, code, startMs, endMs: ofType(events, "exec-ended")[0]?.runtimeAtMs };
    })
    .filter(({ startMs }) => startMs >= stop.fromMs - DELETION_NEWS_MS && startMs <= stop.toMs);
}

/** The `exec` hook that the server's signal waits for. That is the longest process, since a probe ends sooner. */
export function hookRunOf(digest: Digest, stop: Termination): ExecRun | undefined {
  const lengthOf = ({ startMs, endMs = stop.toMs }: ExecRun): number => endMs - startMs;
  const outsideSidecars = execsOf(digest, stop).filter(({ isInSidecar }) => !isInSidecar);
  return outsideSidecars.sort((a, b) => lengthOf(b) - lengthOf(a))[0];
}
