import type { RoundResult, RunResult, TrialResult } from "../../analysis/result.js";
import type { ClusterFacts } from "../../record/run-file.js";
import { counted, duration, figure } from "../../quantities.js";
import type { Tone } from "./table.js";

export function runNotes({ cluster, rounds, startedAt, durationMs }: RunResult): string[] {
  const start = startedAt.replace(/T(\d\d:\d\d).*Z$/, " $1 UTC");
  return [
    `Started ${start}${durationMs === null ? "" : ` and took ${duration(durationMs)}`}.`,
    ...(cluster ? clusterNotes(cluster) : []),
    ...(rounds.length > 0 ? roundNotes(rounds) : []),
  ];
}

function clusterNotes(cluster: ClusterFacts): string[] {
  // A digest is longer than the rest of the line, and result.json has it.
  const image = cluster.nodeImage.replace(/@sha256:\w+$/, "");
  return [
    `Kubernetes ${cluster.kubernetesVersion}, runtime ${cluster.runtime}, kube-proxy ${cluster.proxyMode}, CNI ${cluster.cni}.`,
    `${counted(cluster.nodes, "node")} on ${counted(cluster.cores, "core")}, engine ${cluster.engine}, node image ${image}.`,
  ];
}

function roundNotes(rounds: readonly RoundResult[]): string[] {
  const most = (key: keyof RoundResult): number => Math.max(...rounds.map((round) => round[key]));
  const upTo = (key: keyof RoundResult): string =>
    `${rounds.some((round) => round[key] < most(key)) ? "up to " : ""}${figure(most(key))}`;
  const sideBySide = most("trials") > 1;
  const size = sideBySide ? `${upTo("trials")} trials side by side` : "one trial";
  return [
    `${counted(rounds.length, "round")} of ${size}, at ${upTo("requestsPerSecond")} requests a second.`,
    `At worst the probe was ${duration(most("worstProbeDelayMs"))} behind its schedule, ` +
      `and an undisrupted control pod answered ${duration(most("worstControlDelayMs"))} late.`,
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
export function totals({ trials, complete }: RunResult): { text: string; tone: Tone } {
  const count = (matches: (trial: TrialResult) => boolean): number => trials.filter(matches).length;
  const unexpected = count((trial) => trial.outcome === "unexpected");
  const inconclusive = count((trial) => trial.outcome === "inconclusive");
  const verdicts = (["pass", "fail", "inconclusive"] as const)
    .map((verdict) => ({ verdict, times: count((trial) => trial.verdict === verdict) }))
    .filter(({ times }) => times > 0)
    .map(({ verdict, times }) => `${figure(times)} ${verdict}`);
  const outcomes = [
    `${figure(trials.length - unexpected - inconclusive)} of ${counted(trials.length, "trial")} ended as expected`,
    ...(unexpected > 0 ? [`${figure(unexpected)} UNEXPECTED`] : []),
    ...(inconclusive > 0 ? [`${figure(inconclusive)} inconclusive`] : []),
  ];
  const text = trials.length > 0 ? `${outcomes.join(", ")}. Verdicts: ${verdicts.join(", ")}.` : "No trials ran.";
  const isClean = complete && inconclusive === 0 && trials.length > 0;
  return {
    text: complete ? text : `Incomplete run. ${text}`,
    tone: unexpected > 0 ? "bad" : isClean ? "good" : "doubtful",
  };
}
