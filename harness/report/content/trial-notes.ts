import { describeLag } from "../../model/describe-lag.js";
import type { LintFinding } from "../../model/lint-finding.js";
import { lossesOf } from "../../model/losses.js";
import type { Finding, Outcome, TrialResult } from "../../model/result.js";
import { counted, duration, figure } from "../../text/quantities.js";
import { explanationLines } from "../explain.js";
import { describeCauses } from "./cause-notes.js";
import { firstAttemptNotes } from "./first-attempt.js";
import { gatewayNotes } from "./gateway-notes.js";
import { proofNotes } from "./proof-notes.js";
import { nounOf, protocolNotes } from "./protocol-notes.js";
import { recoveryNotes } from "./recovery-notes.js";
import { patchNotes, serverNotes } from "./server-notes.js";
import { shutdownNotes } from "./shutdown-table.js";
import { nameColumns } from "./summary-table.js";
import { upgradeNotes } from "./upgrade-notes.js";

const URGENCY: Record<Outcome, number> = { expected: 0, inconclusive: 1, unexpected: 2 };
export const urgencyOf = ({ outcome }: { outcome: Outcome }): number => URGENCY[outcome];

/** Returns a function that names one of `trials`, such as `shell-pid1 · rollout`. */
export function namerOf(trials: readonly TrialResult[]): (trial: TrialResult) => string {
  const columns = nameColumns(trials);
  return (trial) => [...columns.map((column) => column.text(trial)), trial.disruption].join(" · ");
}

export function lossSummary(trial: TrialResult): string {
  const { sent, lost } = lossesOf(trial.streams);
  if (trial.streams.length === 0 && trial.terminations > 0)
    return `nothing sent, ${counted(trial.terminations, "termination")}`;
  if (sent === 0) return "no requests counted";
  return `${figure(lost)} of ${counted(sent, nounOf(trial))} lost over ${counted(trial.terminations, "termination")}`;
}

/** What there is to say about a trial, the most pressing first. Lines after a note's first are quoted output. */
export function trialNotes(trial: TrialResult, folder?: string): string[] {
  const causes = describeCauses(trial);
  return [
    ...openingNotes(trial),
    ...(causes ? [`Causes: ${causes}.`] : []),
    ...serverNotes(trial),
    ...trial.findings.flatMap((finding) => findingNotes(finding, trial.findings)),
    ...patchNotes(trial, folder),
    ...lintNotes(trial),
    ...closingNotes(trial),
  ];
}

/** Why it did not end as expected, and what limits its verdict. */
export function openingNotes(trial: TrialResult): string[] {
  return [
    ...unexpectedNotes(trial),
    ...upgradeNotes(trial),
    ...(trial.injectedLag ? [`Injected lag: ${describeLag(trial.injectedLag)}.`] : []),
    ...trial.inconclusiveReasons.map((reason) => `Inconclusive: ${reason}`),
    ...firstAttemptNotes(trial),
    ...(trial.stuckPods ?? []).map((pod) => `Past its deadline: ${explanationLines(pod).join("\n")}`),
    ...trial.warnings.map((warning) => `Warning: ${warning}`),
  ];
}

/** What `lint` finds in the workload's manifests. */
export function lintNotes({ workload }: TrialResult): string[] {
  return (workload?.lint ?? []).map(describeLint);
}

export function describeLint({ id, severity, file, line, message, fix }: LintFinding): string {
  return `Lint: ${id} (${severity}) at ${file}:${line}. ${message} Fix: ${fix}`;
}

/** What was measured, and how far that can be trusted. */
export function closingNotes(trial: TrialResult): string[] {
  const outage = `Longest outage, with every request of a stream failing: ${duration(trial.longestOutageMs)}.`;
  return [
    ...(trial.longestOutageMs > 0 ? [outage] : []),
    ...protocolNotes(trial),
    ...gatewayNotes(trial),
    ...shutdownNotes(trial),
    ...recoveryNotes(trial),
    ...doubtNotes(trial),
    ...proofNotes(trial),
  ];
}

/** What is unsure about a trial whose verdict stands. */
export function doubtNotes({ caveats, causes: { overloaded = 0 } }: TrialResult): string[] {
  const overload = "came while drainlab or the machine was too busy, and cannot fail a trial";
  return [
    ...caveats.map((caveat) => `Caveat: ${caveat}`),
    ...(overloaded > 0 ? [`Overloaded: ${counted(overloaded, "failure")} ${overload}.`] : []),
  ];
}

function unexpectedNotes(trial: TrialResult): string[] {
  const { commandExitCode, outcome, expected, expectedBecause, verdict, findings } = trial;
  if (commandExitCode) return [`The command failed: it exited with ${commandExitCode}.`];
  if (outcome !== "unexpected") return [];
  const because = expectedBecause.length > 0 ? ` because of ${expectedBecause.join(" and ")}` : "";
  const found = [...new Set(findings.map((finding) => finding.id))];
  const evidence = found.length > 0 ? ` with ${found.join(" and ")}` : because && " with no finding";
  return [`Unexpected: expected ${expected}${because}, got ${verdict}${verdict === "fail" ? evidence : ""}.`];
}

/** Several findings often have the same fix, which is then spelled out only for the first. */
export function fixNote(finding: Finding, findings: readonly Finding[]): string {
  const first = findings.find(({ fix }) => fix === finding.fix) ?? finding;
  return `Fix: ${first === finding ? finding.fix : `as for ${first.id}.`}`;
}

export const titleOf = ({ id, step, severity }: Finding): string =>
  `${id}${step ? ` in the ${step}` : ""}${severity === "warning" ? " (warning)" : ""}`;

export function findingNotes(finding: Finding, findings: readonly Finding[]): string[] {
  return [`${titleOf(finding)}: ${finding.message}`, fixNote(finding, findings)];
}
