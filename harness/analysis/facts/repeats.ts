import { countBy, groupBy } from "../../basics/tally.js";
import { stepsOf, stopsNode, type Step } from "../../model/disruptions.js";
import { isSteady } from "../../model/streams.js";
import type { Stream, Trial } from "../../model/trial.js";
import type { Settlement } from "../../record/entries.js";
import { isCounted, type Request } from "../../record/requests.js";
import { ofType, type Digest } from "../digest/digest.js";
import type { Span } from "./overload.js";
import type { Termination } from "./termination.js";

// A request that was this overdue when the disruption began was in trouble before it.
const OVERDUE_MS = 1000;

/** One repeat that got as far as its baseline. The span runs from there to its last request. */
export interface Repeat extends Span {
  repeat: number;
  /** Infinity if its disruption never began. */
  disruptedAtMs: number;
  /** Its counted requests. */
  requests: Request[];
  /** The baseline's failures. If the trial allows that many, this is empty and `allowedFailures` counts them. */
  baselineFailures: Request[];
  allowedFailures: number;
  /** How many pods of `--also-watch` workloads were replaced. */
  othersReplaced: number;
  /** Streams with no successful request in the baseline, or no request at all in the disruption. */
  silentStreams: Stream[];
  /** The failures after a clean baseline. After any other baseline, failures prove nothing. */
  losses: Request[];
  victims: string[];
  /** The steps that were started. */
  steps: Step[];
  /** The steps of a chain that found no pod to stop, other than because a drain had emptied the node. */
  idleSteps: Step[];
  terminations: Termination[];
  /** How the last step ended. It is undefined unless a step did not settle, or all of them did. */
  settlement: Settlement | undefined;
  /** Every request that the probe says it sent is in the record, with its end. */
  isWhole: boolean;
}

/** The repeats for which the probe wrote a total that matches the requests on record. */
export function wholeRepeatsOf({ probe, requests, unended }: Digest): Set<number> {
  const ended = countBy(requests, ({ repeat }) => repeat);
  const totals = groupBy(ofType(probe, "totals"), ({ repeat }) => repeat);
  const isWhole = (repeat: number): boolean =>
    totals.get(repeat)?.reduce((sum, { started }) => sum + started, 0) === (ended[repeat] ?? 0) &&
    !unended.some((request) => request.repeat === repeat);
  return new Set([...totals.keys()].filter(isWhole));
}

export function repeatsOf(
  digest: Digest,
  terminations: Termination[],
  { disruption, maxBaselineErrors = 0, traffic: { streams } }: Trial,
): Repeat[] {
  const phases = ofType(digest.probe, "phase");
  const whole = wholeRepeatsOf(digest);
  const countedByRepeat = groupBy(digest.requests, (request) => (isCounted(request) ? request.repeat : undefined));
  const baselines = phases.filter(({ phase }) => phase === "baseline");
  return baselines
    .filter((entry) => entry === baselines.find(({ repeat }) => repeat === entry.repeat))
    .map(({ repeat, atMs: fromMs }) => {
      const harness = digest.harness.filter((entry) => entry.repeat === repeat);
      const injections = ofType(harness, "injected");
      const steps = injections.map(({ step }) => step);
      const settlements = ofType(harness, "settlement");
      const disruptedAtMs =
        phases.find((entry) => entry.repeat === repeat && entry.phase === "disruption")?.atMs ?? Infinity;
      const requests = countedByRepeat.get(repeat) ?? [];
      const failures = requests.filter(({ error }) => error !== undefined);
      // A slow request can begin in the baseline and be cut by the disruption, so its end decides.
      const early = failures.filter(
        ({ startMs, endMs, workMs, openedMs }) =>
          Math.min(endMs, openedMs === undefined ? startMs + workMs + OVERDUE_MS : Infinity) < disruptedAtMs,
      );
      const baselineFailures = early.length > maxBaselineErrors ? early : [];
      const allowed = new Set(early.length > maxBaselineErrors ? [] : early);
      const streamsWith = (test: (request: Request) => boolean): Set<number> =>
        new Set(requests.filter(test).map(({ stream }) => stream));
      const answered = streamsWith(
        ({ phase, error, openedMs = Infinity }) => (phase === "baseline" && !error) || openedMs < disruptedAtMs,
      );
      const disrupted = streamsWith(
        ({ phase, endMs }) => phase === "disruption" || (phase === "lasting" && endMs >= disruptedAtMs),
      );
      const own = terminations.filter((termination) => termination.repeat === repeat);
      const endsMs = streams.length > 0 ? [] : own.map(({ toMs }) => toMs);
      const isClean =
        baselineFailures.length === 0 && streams.every((it, index) => !isSteady(it) || answered.has(index));
      return {
        repeat,
        fromMs,
        toMs: requests.reduce((latest, { endMs }) => Math.max(latest, endMs), Math.max(fromMs, ...endsMs)),
        disruptedAtMs,
        requests,
        baselineFailures,
        allowedFailures: allowed.size,
        othersReplaced: harness.reduce((sum, entry) => sum + (entry.type === "also-watched" ? entry.replaced : 0), 0),
        silentStreams: streams.filter((it, index) => isSteady(it) && !(answered.has(index) && disrupted.has(index))),
        losses: isClean ? failures.filter((request) => !allowed.has(request)) : [],
        // drainlab cannot know which pods a command is meant to stop.
        victims: injections.flatMap(({ victims, step }) => (step === "command" ? [] : victims)),
        steps,
        idleSteps: steps.filter(
          (step, index) =>
            injections[index]?.victims.length === 0 &&
            step !== "gateway-restart" &&
            !(stopsNode(step) && steps.includes("drain")),
        ),
        terminations: own,
        settlement:
          settlements.find(({ outcome }) => outcome !== "settled") ?? settlements[stepsOf(disruption).length - 1],
        isWhole: whole.has(repeat),
      };
    });
}
