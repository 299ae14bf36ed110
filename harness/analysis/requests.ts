import type { Recorded, TrafficPhase } from "../record/entries.js";

/** A request that has ended, with all that the sources know of it. Times are the cluster's. */
export interface Request {
  id: string;
  repeat: number;
  stream: number;
  /** The phase that it began in. */
  phase: TrafficPhase;
  startMs: number;
  endMs: number;
  lateMs: number;
  workMs: number;
  error: string | undefined;
  /** The pod that answered it, or that logged it. */
  pod: string | undefined;
  /** nginx made the answer up, with no pod's behind it. */
  answeredByNginx: boolean;
}

/** In the order in which they began. */
export function requestsOf({ probe, app, nginx }: Recorded): Request[] {
  const ends = new Map(probe.filter((entry) => entry.type === "end").map((end) => [end.id, end]));
  const loggedBy = new Map(app.filter((entry) => entry.type === "request").map(({ id, pod }) => [id, pod]));
  const nginxOwn = new Set(nginx.filter(({ headerTime }) => !/\d/.test(headerTime)).map(({ id }) => id));

  return probe.flatMap((start) => {
    if (start.type !== "start") return [];
    const { id, repeat, stream, phase, atMs, lateMs, workMs } = start;
    const end = ends.get(id);
    if (!end) return [];
    const outcome = { error: end.error, pod: end.pod ?? loggedBy.get(id), answeredByNginx: nginxOwn.has(id) };
    return [{ id, repeat, stream, phase, startMs: atMs, endMs: end.atMs, lateMs, workMs, ...outcome }];
  });
}

/** Warm-up requests are recorded, and never counted. */
export function isCounted(request: Request): boolean {
  return request.phase !== "warm-up";
}

export function countBy<T, Key extends string>(items: T[], keyOf: (item: T) => Key | undefined): Record<Key, number> {
  const counts = new Map<Key, number>();
  for (const key of items.map(keyOf)) if (key !== undefined) counts.set(key, (counts.get(key) ?? 0) + 1);
  return Object.fromEntries(counts) as Record<Key, number>;
}

export function largest(values: number[]): number {
  return values.reduce((most, value) => Math.max(most, value), 0);
}
