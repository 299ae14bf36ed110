import type { ProbeEntry, Recorded, Stamped, TrafficPhase } from "../record/entries.js";

/** What the probe knows of a request, ended or not. Times are the cluster's. */
export interface Attempt {
  id: string;
  repeat: number;
  stream: number;
  /** The phase that it began in. */
  phase: TrafficPhase;
  startMs: number;
  endMs: number;
  lateMs: number;
  workMs: number;
  error?: string;
}

/** A request that has ended, with all that the sources know of it. */
export interface Request extends Attempt {
  /** The pod that answered it, or that logged it. */
  pod: string | undefined;
  /** The answer is known to be a pod's, and not one that nginx made up. */
  answeredByPod: boolean;
  /** The probe's end of its connection, if one was made. */
  localPort: number | undefined;
}

function attemptOf(start: Stamped<ProbeEntry & { type: "start" }>, endMs: number): Attempt {
  const { id, repeat, stream, phase, atMs, lateMs, workMs } = start;
  return { id, repeat, stream, phase, startMs: atMs, endMs, lateMs, workMs };
}

/** In the order in which they began. */
export function requestsOf({ probe, app, nginx }: Recorded): Request[] {
  const ends = new Map(probe.filter((entry) => entry.type === "end").map((end) => [end.id, end]));
  const loggedBy = new Map(app.filter((entry) => entry.type === "request").map(({ id, pod }) => [id, pod]));
  const passedOn = new Set(
    nginx.filter(({ type, headerTime }) => type === "request" && /\d/.test(headerTime)).map(({ id }) => id),
  );

  return probe.flatMap((start) => {
    if (start.type !== "start") return [];
    const end = ends.get(start.id);
    if (!end) return [];
    return Object.assign(attemptOf(start, end.atMs), {
      error: end.error,
      localPort: end.localPort,
      pod: end.pod ?? loggedBy.get(start.id),
      answeredByPod: end.pod !== undefined || passedOn.has(start.id),
    });
  });
}

/** The requests that were still waiting when the record stopped. Each is taken to end there, though it took longer. */
export function unendedOf({ probe }: Recorded): Attempt[] {
  const ended = new Set(probe.filter((entry) => entry.type === "end").map(({ id }) => id));
  const lastMs = probe.at(-1)?.atMs ?? 0;
  return probe.flatMap((entry) => (entry.type === "start" && !ended.has(entry.id) ? attemptOf(entry, lastMs) : []));
}

/** Warm-up requests are recorded, and never counted. */
export function isCounted(request: Attempt): boolean {
  return request.phase !== "warm-up";
}
