import { outcomeOfAnswer } from "../../analysis/outcome.js";
import { groupBy } from "../../basics/tally.js";
import type { Outcome, RoundResult, RunResult } from "../../model/result.js";
import type { ClusterFacts } from "../../model/run-facts.js";
import type { Trial } from "../../model/trial.js";
import { plainLine } from "../../text/plain-text.js";
import { counted, countedByKind, duration, figure } from "../../text/quantities.js";
import { lagNotes } from "./lag.js";
import { stageNotes } from "./time/stage-notes.js";
import { OUTCOME_TONES, type Tone } from "./table.js";

export function runNotes(result: RunResult): string[] {
  const { cluster, rounds, trials, leftOut, unchanged, startedAt, durationMs, stages } = result;
  const start = startedAt.replace(/T(\d\d:\d\d).*Z$/, " $1 UTC");
  const hadControl = cluster?.context === undefined && trials.every(({ disruption }) => disruption !== "command");
  return [
    `Started ${start}${durationMs === null ? "" : ` and took ${duration(durationMs)}`}.`,
    ...(cluster ? clusterNotes(cluster) : []),
    ...leftOutNotes({ leftOut, unchanged }),
    ...workloadNotes(trials).map((note) => `${note}.`),
    ...lagNotes(trials),
    ...(rounds.length > 0 ? roundNotes(rounds, hadControl) : []),
    ...stageNotes(stages),
  ];
}

/** With several services, a note that does not hold for all of them begins with the names of those that it is about. */
export function workloadNotes(trials: readonly Pick<Trial, "scenario" | "workload">[]): string[] {
  const notes = trials.flatMap(({ scenario, workload }) => workload?.notes.map((text) => ({ scenario, text })) ?? []);
  const namesIn = (some: typeof notes): string[] => [...new Set(some.map(({ scenario }) => scenario))];
  const all = namesIn(notes).length;
  return [...groupBy(notes, ({ text }) => text)].map(([text, own]) =>
    namesIn(own).length === all ? text : `${namesIn(own).join(", ")} · ${text}`,
  );
}

export function leftOutNotes({ leftOut = [], unchanged }: Pick<RunResult, "leftOut" | "unchanged">): string[] {
  return [
    ...leftOut.map(({ id, reason }) => `${id} is left out: ${reason}`),
    ...(unchanged ? [`Unchanged since ${unchanged.since}, and so not tested: ${unchanged.services.join(", ")}.`] : []),
  ];
}

function clusterNotes(cluster: ClusterFacts): string[] {
  if (cluster.context !== undefined)
    return [`Context ${cluster.context}: Kubernetes ${cluster.kubernetesVersion}, runtime ${cluster.runtime}.`];
  // A digest is longer than the rest of the line, and result.json has it.
  const image = cluster.nodeImage.replace(/@sha256:\w+$/, "");
  const { shutdownGraceSeconds: grace, shutdownGraceCriticalSeconds: critical } = cluster;
  return [
    `Kubernetes ${cluster.kubernetesVersion}, runtime ${cluster.runtime}, kube-proxy ${cluster.proxyMode}, CNI ${cluster.cni}.`,
    `${counted(cluster.nodes, "node")} on ${counted(cluster.cores, "core")}, engine ${cluster.engine}, node image ${image}.`,
    ...(grace === undefined ? [] : [`A node shutdown has ${grace} s, the last ${critical} s for critical pods.`]),
  ];
}

function roundNotes(rounds: readonly RoundResult[], hadControl: boolean): string[] {
  const most = (key: keyof RoundResult, among = rounds): number => Math.max(...among.map((round) => round[key]));
  const ofTrials = rounds.filter(({ trials }) => trials > 0);
  const ofClaims = rounds.length - ofTrials.length;
  const upTo = ofTrials.some(({ trials }) => trials < most("trials")) ? "up to " : "";
  const sideBySide = most("trials") > 1;
  const size = sideBySide ? `${upTo}${figure(most("trials"))} trials side by side` : "one trial";
  const rate = figure(most("requestsPerSecond", ofTrials));
  return [
    ...(ofTrials.length > 0
      ? [`${counted(ofTrials.length, "round")} of ${size}, at up to ${rate} requests a second.`]
      : []),
    ...(ofClaims > 0 ? [`${counted(ofClaims, "round")} of claims.`] : []),
    `At worst the probe was ${duration(most("worstProbeDelayMs"))} behind its schedule` +
      (hadControl
        ? `, and an undisrupted control pod answered ${duration(most("worstControlDelayMs"))} late.`
        : ". There was no control pod."),
    ...(sideBySide ? ["Trials side by side affect each other's counts. --serial runs each alone."] : []),
  ];
}

/** Why the run is incomplete, if it is. Lines after the first are quoted output. */
export function endingNote({ complete, ending }: RunResult): string | undefined {
  if (ending?.kind === "interrupted")
    return `The run was interrupted by ${ending.signal}, so these results are partial.`;
  if (ending?.kind === "broke-off") return `The run broke off: ${ending.message}`;
  return complete ? undefined : "The run did not record its end, so these results are partial.";
}

/** One line for the whole run. It leads with the outcome, since a trial that fails is often meant to. */
export function totals({ trials, claims, complete, answer, leftOut = [], unchanged }: RunResult): {
  text: string;
  tone: Tone;
} {
  if (answer && complete) return { text: plainLine(answer.reason), tone: OUTCOME_TONES[outcomeOfAnswer(answer)] };
  const verdicts = countedByKind(
    ["pass", "fail", "inconclusive"],
    trials.map(({ verdict }) => verdict),
  );
  const answers = countedByKind(
    ["true", "false", "not checked"],
    claims.map(({ holds }) => String(holds ?? "not checked")),
  );
  const retried = [...trials, ...claims].filter(({ firstAttempt }) => firstAttempt).length;
  const sentences = [
    ...(trials.length > 0 ? [`${outcomesOf(trials, "trial")}. Verdicts: ${verdicts}.`] : []),
    ...(claims.length > 0 ? [`${outcomesOf(claims, "claim")}. Answers: ${answers}.`] : []),
    ...(retried > 0 ? [`${figure(retried)} ran once more, after an inconclusive first attempt.`] : []),
    ...(leftOut.length > 0 ? [plainLine(`Left out, and so untested: ${leftOut.map(({ id }) => id).join(", ")}.`)] : []),
    ...(unchanged ? [`${counted(unchanged.services.length, "service")} had no change.`] : []),
  ];
  const text = sentences.join(" ") || "No trials ran.";
  const outcomes = [...trials, ...claims].map(({ outcome }) => outcome);
  const isClean = complete && !outcomes.includes("inconclusive") && outcomes.length > 0;
  return {
    text: complete ? text : `Incomplete run. ${text}`,
    tone: outcomes.includes("unexpected") ? "bad" : isClean ? "good" : "doubtful",
  };
}

function outcomesOf(results: { outcome: Outcome }[], noun: string): string {
  const outcomes = results.map(({ outcome }) => (outcome === "unexpected" ? "UNEXPECTED" : outcome));
  const expected = outcomes.filter((outcome) => outcome === "expected").length;
  const others = countedByKind(["UNEXPECTED", "inconclusive"], outcomes);
  return `${figure(expected)} of ${counted(results.length, noun)} ended as expected${others && `, ${others}`}`;
}
