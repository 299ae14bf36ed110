import type { ContainerState, Recorded } from "../record/entries.js";
import type { Span } from "./overload.js";
import { readPodLog, type PodLog } from "./pod-log.js";
import { isCounted, type Request } from "./requests.js";
import { groupBy } from "./tally.js";

const JUST_BEFORE_MS = 5000;

export type Exit = NonNullable<ContainerState["exit"]>;

/** A pod that a disruption began to stop. The span runs from its deletion to the last that was seen of it. */
export interface Termination extends Span, PodLog {
  pod: string;
  name: string;
  repeat: number;
  graceSeconds: number | undefined;
  gone: boolean;
  /** How its containers ended. Undefined unless all of them were seen to. */
  exits: Exit[] | undefined;
  /** The counted requests that got to it. */
  requests: Request[];
  /** Our streams were reaching it just before. Without that, its stopping proves nothing. */
  reached: boolean;
  /** The kubelet's events about its stopping got through. They can be dropped, and only they show a failed hook. */
  hasEvents: boolean;
  /** When we saw the event, which can be seconds after the failure. */
  hookFailedAtMs: number | undefined;
}

export function terminationsOf(
  { harness, kubernetes, app }: Recorded,
  requests: Request[],
  clockOffsetsMs: ReadonlyMap<number, number>,
): Termination[] {
  const stopping = kubernetes.filter((entry) => entry.type === "pod").filter(({ deleting, gone }) => deleting || gone);
  const statesByPod = groupBy(stopping, ({ pod }) => pod);
  const eventsByPod = groupBy(
    kubernetes.filter((entry) => entry.type === "event"),
    ({ object }) => object,
  );
  const requestsByPod = groupBy(requests, ({ pod }) => pod);
  const logsByPod = groupBy(app, ({ pod }) => pod);
  const followed = new Set(harness.flatMap((entry) => (entry.type === "log-ended" ? entry.pod : [])));

  function terminationOf(pod: string, repeat: number): Termination | [] {
    const states = statesByPod.get(pod) ?? [];
    const [first, last] = [states[0], states.at(-1)];
    if (!first || !last) return [];
    const offsetMs = clockOffsetsMs.get(repeat) ?? 0;
    const fromMs = first.atMs + offsetMs;
    const exits = exitsOf(last.containers);
    const events = eventsByPod.get(pod) ?? [];
    const hookFailure = events.find(({ reason }) => reason === "FailedPreStopHook");
    const own = requestsByPod.get(pod) ?? [];
    const counted = own.filter(isCounted);
    const end = { wasFollowed: followed.has(pod), wasClean: exits?.every(({ code }) => code === 0) ?? false };
    return {
      pod,
      name: last.name,
      repeat,
      fromMs,
      toMs: last.atMs + offsetMs,
      graceSeconds: first.graceSeconds,
      gone: last.gone,
      exits,
      requests: counted,
      reached: counted.some(({ startMs, endMs }) => startMs <= fromMs && endMs >= fromMs - JUST_BEFORE_MS),
      hasEvents: hookFailure !== undefined || events.some(({ reason }) => reason === "Killing"),
      hookFailedAtMs: hookFailure && hookFailure.atMs + offsetMs,
      ...readPodLog(logsByPod.get(pod) ?? [], own, end),
    };
  }

  return harness.flatMap((entry) =>
    entry.type === "injected" ? entry.victims.flatMap((pod) => terminationOf(pod, entry.repeat)) : [],
  );
}

function exitsOf(containers: ContainerState[]): Exit[] | undefined {
  // The kubelet reports 137 for a container that it has lost track of, however that ended.
  const exits = containers.flatMap(({ exit }) => (exit && exit.reason !== "ContainerStatusUnknown" ? exit : []));
  return exits.length > 0 && exits.length === containers.length ? exits : undefined;
}
