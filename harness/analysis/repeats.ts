import type { Recorded, Settlement } from "../record/entries.js";
import type { Stream } from "../scenario/trial.js";
import type { Span } from "./overload.js";
import { isCounted, type Request } from "./requests.js";

// A request that was this overdue when the disruption began was in trouble before it.
const OVERDUE_MS = 1000;

/** One repeat that got as far as its baseline. The span runs from there to its last request. */
export interface Repeat extends Span {
  repeat: number;
  /** Its counted requests. */
  requests: Request[];
  baselineFailures: Request[];
  /** Streams with no successful request in the baseline, or no request at all in the disruption. */
  silentStreams: Stream[];
  /** The failures after a clean baseline. After any other, they prove nothing. */
  losses: Request[];
  victims: string[];
  settlement: Settlement | undefined;
  /** Every request that the probe says it sent is in the record, with its end. */
  isWhole: boolean;
}

/** Whether the probe closed the repeat, with a total that the record bears out. */
export function isRepeatWhole({ probe }: Recorded, requests: Request[], repeat: number): boolean {
  const ended = requests.filter((request) => request.repeat === repeat).length;
  return probe.some((entry) => entry.type === "totals" && entry.repeat === repeat && entry.started === ended);
}

export function repeatsOf(recorded: Recorded, allRequests: Request[], streams: Stream[]): Repeat[] {
  const phases = recorded.probe.filter((entry) => entry.type === "phase");
  return phases
    .filter(({ phase }) => phase === "baseline")
    .map(({ repeat, atMs: fromMs }) => {
      const harness = recorded.harness.filter((entry) => entry.repeat === repeat);
      const disruptedAtMs =
        phases.find((entry) => entry.repeat === repeat && entry.phase === "disruption")?.atMs ?? Infinity;
      const requests = allRequests.filter((request) => request.repeat === repeat && isCounted(request));
      const failures = requests.filter(({ error }) => error !== undefined);
      // A held request begins in the baseline in order to be cut later, so it is the end that tells.
      const baselineFailures = failures.filter(
        ({ startMs, endMs, workMs }) => Math.min(endMs, startMs + workMs + OVERDUE_MS) < disruptedAtMs,
      );
      const answered = new Set(
        requests.filter(({ phase, error }) => phase === "baseline" && !error).map(({ stream }) => stream),
      );
      const disrupted = new Set(requests.filter(({ phase }) => phase === "disruption").map(({ stream }) => stream));
      const isClean = baselineFailures.length === 0 && answered.size === streams.length;
      return {
        repeat,
        fromMs,
        toMs: requests.reduce((latest, { endMs }) => Math.max(latest, endMs), fromMs),
        requests,
        baselineFailures,
        silentStreams: streams.filter((_, index) => !answered.has(index) || !disrupted.has(index)),
        losses: isClean ? failures : [],
        victims: harness.find((entry) => entry.type === "injected")?.victims ?? [],
        settlement: harness.find((entry) => entry.type === "settlement"),
        isWhole: isRepeatWhole(recorded, allRequests, repeat),
      };
    });
}
