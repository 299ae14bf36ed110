/** A workload can stay in trouble long after the overload that put it there, while the controls are well again. */
import { median } from "simple-statistics";
import { groupBy } from "../../basics/tally.js";
import { isLasting } from "../../model/protocols.js";
import { isSteady } from "../../model/streams.js";
import { firstIndex } from "../digest/sorted.js";
import { overloadAround, overloadSpansOf } from "./overload-spans.js";
import { CONTROL_DELAY_LIMIT_MS, delayMsOf, type Overload, type Span } from "./overload.js";
import { joined } from "./spans.js";
import type { TrialFacts } from "./trial-facts.js";

/** The answers that came later than is usual for their stream, by as much as makes a control late. */
function lateAnswersOf({ trial, requests }: TrialFacts): Span[] {
  return [...groupBy(requests, ({ stream }) => stream)].flatMap(([index, sent]) => {
    const stream = trial.traffic.streams[index];
    const answered = sent.filter(({ error }) => error === undefined);
    if (!stream || !isSteady(stream) || isLasting(stream) || answered.length === 0) return [];
    const limitMs = median(answered.map(delayMsOf)) + CONTROL_DELAY_LIMIT_MS;
    return answered.filter((it) => delayMsOf(it) > limitMs).map((it) => ({ fromMs: it.startMs, toMs: it.endMs }));
  });
}

/** Lengthens each overload for as long as late answers follow it without a gap. */
export function withBacklogs(overloads: Overload[], lateAnswers: Span[]): Overload[] {
  const backlogs = joined(lateAnswers);
  return overloads.map((overload) => {
    const backlog = backlogs[firstIndex(backlogs, ({ toMs }) => toMs >= overload.toMs)];
    return backlog && backlog.fromMs <= overload.toMs ? { ...overload, toMs: backlog.toMs } : overload;
  });
}

/** The overloads, with the times in which the workload worked off their backlog or had a pod unready after one. */
export function withAftermath(overloads: Overload[], facts: TrialFacts): Overload[] {
  if (overloads.length === 0) return [];
  const lengthened = withBacklogs(overloads, lateAnswersOf(facts));
  const spans = overloadSpansOf(lengthened);
  const lapses = facts.pods.all
    .flatMap((pod) => pod.lapses)
    .flatMap((lapse) => {
      const cause = overloadAround(spans, { fromMs: lapse.fromMs, toMs: lapse.fromMs });
      return cause ? { ...cause, ...lapse } : [];
    });
  return [...lengthened, ...lapses];
}
