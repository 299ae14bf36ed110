import type { AppEntry, Stamped } from "../record/entries.js";
import type { Request } from "./requests.js";

/** What a stopped pod's own log shows. */
export interface PodLog {
  /** Whether it is there from the first line to the last, so that what it lacks did not happen. */
  logIsWhole: boolean;
  hasHandler: boolean;
  isPid1: boolean;
  signalAtMs: number | undefined;
  /** The requests that the pod had begun and not answered when its signal came. */
  inFlight: Request[];
}

export function readPodLog(
  entries: Stamped<AppEntry>[],
  requests: Request[],
  end: { wasFollowed: boolean; wasClean: boolean },
): PodLog {
  // A numbered line of a type that we do not know still has its place in the count.
  const log = entries.filter((entry) => "line" in entry);
  const arrivals = new Map(log.filter((entry) => entry.type === "request").map(({ id, atMs }) => [id, atMs]));
  const listening = log.find((entry) => entry.type === "listening");
  const isPid1 = listening?.pid === 1;
  const signalAtMs = log.find(({ type }) => type === "signal")?.atMs;
  // The numbers cannot show a missing tail, but a server that ended its own container has logged why.
  const lacksTail = isPid1 && end.wasClean && !log.some(({ type }) => type === "signal" || type === "exit");
  const wasInFlight = ({ id, endMs }: Request): boolean =>
    signalAtMs !== undefined && (arrivals.get(id) ?? Infinity) <= signalAtMs && endMs >= signalAtMs;
  return {
    logIsWhole:
      end.wasFollowed &&
      !lacksTail &&
      log.length > 0 &&
      log.every(({ line }, index) => line === index + 1) &&
      requests.every(({ id }) => arrivals.has(id)),
    hasHandler: listening?.hasHandler ?? false,
    isPid1,
    signalAtMs,
    inFlight: requests.filter(wasInFlight),
  };
}
