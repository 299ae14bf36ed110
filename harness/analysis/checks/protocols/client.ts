import { USUAL_SILENCE_SECONDS } from "../../../model/protocols.js";
import { hasClient, isOurStream } from "../../../model/streams.js";
import type { ClientEntry, Stamped } from "../../../record/entries.js";
import { counted, seconds } from "../../../text/quantities.js";
import { ofType, RUN_AGAIN } from "../../digest/digest.js";
import { jobsOf } from "../../digest/jobs.js";
import type { Repeat } from "../../facts/repeats.js";
import { didAllStop } from "../../facts/untested.js";
import { jobsHeldBy } from "../../measures/jobs.js";
import { unknownIf, type CheckedFacts, type Checker } from "../checker.js";

type Lines = Stamped<ClientEntry>[];
type Reason = string | false;

function longestSilenceMs(lines: Lines, fromMs: number, toMs: number): number {
  const times = lines.flatMap(({ type, atMs }) => (type === "attempt" || type === "job" ? atMs : []));
  const within = [fromMs, ...times.filter((ms) => ms > fromMs && ms < toMs), toMs];
  return within.reduce((longest, ms, index) => Math.max(longest, ms - (within[index - 1] ?? ms)), 0);
}

/** The first way in which the client broke its contract, since the others often follow from it. */
function breachOf(
  lines: Lines,
  { repeat, fromMs, silentStreams, baselineFailures }: Repeat,
  facts: CheckedFacts,
): Reason {
  const [[bad, ...moreBad], [end], [stopping]] = [
    ofType(lines, "bad-line"),
    ofType(lines, "ended"),
    ofType(lines, "stopping"),
  ];
  if (end?.isEarly)
    return `The client ended early in repeat ${repeat}. It has to run until it gets SIGTERM. ${end.detail ?? ""}`.trim();
  if (bad) {
    const others = moreBad.length > 0 ? ` It printed ${counted(moreBad.length, "more bad line")}.` : "";
    return `The client printed a bad line in repeat ${repeat}: its line ${bad.line} ${bad.problem}.${others} Its stdout and stderr may hold only JSON lines of the contract.`;
  }
  if (!end || !stopping)
    return `The record has a gap: the end of the client's log in repeat ${repeat} is missing. ${RUN_AGAIN}`;
  const allowed = facts.trial.traffic.silenceSeconds ?? USUAL_SILENCE_SECONDS;
  const silentMs = longestSilenceMs(lines, fromMs, facts.round.clusterTimeOf(stopping));
  if (silentMs > allowed * 1000)
    return `The client was silent for ${seconds(silentMs)} in repeat ${repeat}, and may be for ${allowed} s. Have it print each line unbuffered and time its attempts out, or raise --silence.`;
  if (baselineFailures.length === 0 && !silentStreams.every(isOurStream))
    return `The client reported no success in the baseline of repeat ${repeat}, or nothing during the disruption. Have it try more often.`;
  const ended = new Set(ofType(lines, "attempt").map(({ id }) => id));
  const open = ofType(lines, "begun").filter(({ id }) => !ended.has(id)).length;
  return (
    open > 0 &&
    `The client began ${counted(open, "attempt")} in repeat ${repeat} that it never ended. On SIGTERM it has to report those that are open.`
  );
}

function whatWasUntested(lines: Lines, repeat: Repeat, facts: CheckedFacts): Reason[] {
  const { terminations, repeat: number } = repeat;
  const jobs = jobsOf(lines);
  if (jobs.length === 0) {
    const needsProof = terminations.length > 0 && !facts.trial.traffic.streams.some(isOurStream);
    return [
      needsProof &&
        !terminations.some(({ requests }) => requests.length > 0) &&
        !didAllStop(repeat, facts) &&
        `Nothing shows that the client used a pod that stopped in repeat ${number}. Have its lines name the "pod", or replace every pod, as a rollout does.`,
    ];
  }
  const unsettled = jobs.filter(({ fate }) => fate === "unsettled").length;
  const isSettled = lines.some(({ type }) => type === "settled");
  return [
    (unsettled > 0 || !isSettled) &&
      `The client ended repeat ${number} with ${counted(unsettled, "job")} unfinished, and its last line does not say that the queue had settled. ` +
        'Have it print {"event":"settled"} once the queue is empty. Shorten the redelivery time, or raise --client-timeout.',
    terminations.length > 0 &&
      !repeat.requests.some(({ error }) => error) &&
      !terminations.some((stop) => jobsHeldBy(stop, facts.trial).length > 0) &&
      `No pod is known to have held a job when it was told to stop in repeat ${number}. Have the "started" lines name the "pod", and enqueue enough to keep the workers busy.`,
  ];
}

export const client: Checker = (facts) => {
  if (!hasClient(facts.trial.traffic)) return undefined;
  const reasons = facts.repeats.flatMap((repeat) => {
    const lines = facts.digest.client.filter((line) => line.repeat === repeat.repeat);
    return breachOf(lines, repeat, facts) || whatWasUntested(lines, repeat, facts);
  });
  return unknownIf(...reasons);
};
