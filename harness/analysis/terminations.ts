import type { ContainerState, Recorded } from "../record/entries.js";
import type { Span } from "./overload.js";
import type { Request } from "./requests.js";

const JUST_BEFORE_MS = 5000;

/** A pod that a disruption began to stop. The span runs from its deletion to the last that was seen of it. */
export interface Termination extends Span {
  pod: string;
  name: string;
  repeat: number;
  graceSeconds: number | undefined;
  gone: boolean;
  /** How its containers ended. Undefined unless all of them were seen to. */
  exits: NonNullable<ContainerState["exit"]>[] | undefined;
  /** Our streams were reaching it just before. Without that, its stopping proves nothing. */
  reached: boolean;
  hookFailed: boolean;
  /** Whether its log is there from the first line to the last, so that what the log lacks did not happen. */
  logIsWhole: boolean;
  hasHandler: boolean;
  signalAtMs: number | undefined;
  /** The requests that it had begun and not answered when its signal came. */
  inFlight: Request[];
}

export function terminationsOf(recorded: Recorded, requests: Request[], clockOffsetMs: number): Termination[] {
  const { harness, kubernetes } = recorded;
  const podEntries = kubernetes.filter((entry) => entry.type === "pod");
  const failedHooks = new Set(
    kubernetes.flatMap((entry) => (entry.type === "event" && entry.reason === "FailedPreStopHook" ? entry.object : [])),
  );

  function terminationOf(pod: string, repeat: number): Termination[] {
    const states = podEntries.filter((entry) => entry.pod === pod && (entry.deleting || entry.gone));
    const [first, last] = [states[0], states.at(-1)];
    if (!first || !last) return [];
    const fromMs = first.atMs + clockOffsetMs;
    const exits = last.containers.flatMap(({ exit }) => exit ?? []);
    const own = requests.filter((request) => request.pod === pod);
    return [
      {
        pod,
        name: last.name,
        repeat,
        fromMs,
        toMs: last.atMs + clockOffsetMs,
        graceSeconds: first.graceSeconds,
        gone: last.gone,
        exits: exits.length > 0 && exits.length === last.containers.length && exits.every(isKnown) ? exits : undefined,
        reached: own.some(({ startMs, endMs }) => startMs <= fromMs && endMs >= fromMs - JUST_BEFORE_MS),
        hookFailed: failedHooks.has(pod),
        ...fromLog(recorded, pod, own),
      },
    ];
  }

  return harness.flatMap((entry) =>
    entry.type === "injected" ? entry.victims.flatMap((pod) => terminationOf(pod, entry.repeat)) : [],
  );
}

// The kubelet reports 137 for a container that it has lost track of, however that ended.
function isKnown({ reason }: { reason: string }): boolean {
  return reason !== "ContainerStatusUnknown";
}

function fromLog(
  { app, harness }: Recorded,
  pod: string,
  requests: Request[],
): Pick<Termination, "logIsWhole" | "hasHandler" | "signalAtMs" | "inFlight"> {
  const log = app.filter((entry) => entry.pod === pod).filter((entry) => entry.type !== "output");
  const arrivals = new Map(log.filter((entry) => entry.type === "request").map(({ id, atMs }) => [id, atMs]));
  const signalAtMs = log.find(({ type }) => type === "signal")?.atMs;
  const wasInFlight = ({ id, endMs }: Request): boolean =>
    signalAtMs !== undefined && (arrivals.get(id) ?? Infinity) <= signalAtMs && endMs >= signalAtMs;
  return {
    logIsWhole:
      log.length > 0 &&
      log.every(({ line }, index) => line === index + 1) &&
      requests.every(({ id }) => arrivals.has(id)) &&
      harness.some((entry) => entry.type === "log-ended" && entry.pod === pod),
    hasHandler: log.some((entry) => entry.type === "listening" && entry.hasHandler),
    signalAtMs,
    inFlight: requests.filter(wasInFlight),
  };
}
