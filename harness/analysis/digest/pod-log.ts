import type { AppEntry, Stamped } from "../../record/entries.js";
import type { Request } from "../../record/requests.js";

/** What is kept of a pod's numbered lines: the first of each kind. */
export interface PodLines {
  count: number;
  /** No line is missing before the last one that was read. */
  isNumbered: boolean;
  listening?: Stamped<AppEntry & { type: "listening" }>;
  signalAtMs?: number;
  closedAtMs?: number;
  exitAtMs?: number;
}

export const noLines = (): PodLines => ({ count: 0, isNumbered: true });

export function addLine(lines: PodLines, entry: Stamped<AppEntry>): PodLines {
  // A numbered line of a type that we do not know still has its place in the count.
  if (!("line" in entry)) return lines;
  if (entry.line !== ++lines.count) lines.isNumbered = false;
  if (entry.type === "listening") lines.listening ??= entry;
  if (entry.type === "signal") lines.signalAtMs ??= entry.atMs;
  if (entry.type === "stopped-listening") lines.closedAtMs ??= entry.atMs;
  if (entry.type === "exit") lines.exitAtMs ??= entry.atMs;
  return lines;
}

/** What a stopped pod's own log shows. */
export interface PodLog {
  /** Whether the log is complete. Only then does a missing line mean that something did not happen. */
  logIsWhole: boolean;
  hasHandler: boolean;
  isPid1: boolean;
  signalAtMs: number | undefined;
  /** When it stopped listening, if it did so before it ended. */
  closedAtMs: number | undefined;
  /** The requests that the pod had begun and not answered when its signal came. */
  inFlight: Request[];
}

export function readPodLog(
  { count, isNumbered, listening, signalAtMs, closedAtMs, exitAtMs }: PodLines,
  requests: Request[],
  end: { wasFollowed: boolean; wasClean: boolean },
): PodLog {
  const isPid1 = listening?.pid === 1;
  // Line numbers cannot show a missing end, but a server that ended its own container always logs why.
  const lacksTail = isPid1 && end.wasClean && signalAtMs === undefined && exitAtMs === undefined;
  const wasInFlight = ({ arrivedMs = Infinity, endMs }: Request): boolean =>
    signalAtMs !== undefined && arrivedMs <= signalAtMs && endMs >= signalAtMs;
  return {
    logIsWhole:
      end.wasFollowed &&
      !lacksTail &&
      count > 0 &&
      isNumbered &&
      requests.every(({ arrivedMs }) => arrivedMs !== undefined),
    hasHandler: listening?.hasHandler ?? false,
    isPid1,
    signalAtMs,
    closedAtMs,
    inFlight: requests.filter(wasInFlight),
  };
}
