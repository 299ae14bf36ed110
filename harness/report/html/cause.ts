/** The parts of a first screen that say why a trial failed. */
import type { Finding, TrialResult } from "../../model/result.js";
import { serverNotes } from "../content/server-notes.js";
import { titleOf } from "../content/trial-notes.js";
import { html, note, prose, type Markup } from "./markup.js";

export function panel(kind: "cause" | "remedy" | "rest", title: string, parts: (Markup | false)[]): Markup | false {
  if (!parts.some(Boolean)) return false;
  return html`<section class="${kind}">
    <h2>${title}</h2>
    ${parts}
  </section>`;
}

/** Findings are listed with a root cause before what follows from it. */
export const rootOf = ({ findings }: TrialResult): Finding | undefined =>
  findings.find(({ severity }) => severity === "error");

export const findingNote = (finding: Finding): Markup =>
  html`<div class="found ${finding.severity}">
    <h3>${titleOf(finding)}</h3>
    ${note(finding.message)}
  </div>`;

export const serverLines = (trial: TrialResult): Markup[] =>
  serverNotes(trial).map((text) => html`<p class="legend server">${prose(text)}</p>`);

/** Its first finding. A trial can also fail on a check alone. */
export function causeOf(trial: TrialResult): Markup[] {
  const root = rootOf(trial);
  const reasons = trial.checks.flatMap(({ answer, reasons }) => (answer === "fail" ? reasons : []));
  return [...(root ? [findingNote(root)] : reasons.map(note)), ...serverLines(trial)];
}

export const distinctFixes = (findings: readonly Finding[]): Finding[] =>
  findings.filter((finding, index) => findings.findIndex(({ fix }) => fix === finding.fix) === index);
