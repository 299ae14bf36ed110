/** What to change: a finding with its fix, and a trial's patch. */
import type { Finding, Patch, TrialResult } from "../../model/result.js";
import { linesOfNote } from "../../text/plain-text.js";
import { patchCommand } from "../content/server-notes.js";
import { titleOf } from "../content/trial-notes.js";
import { codeBlock, html, note, prose, type Markup } from "./markup.js";

const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** The advice as prose, and then each change as code under the place where it goes. */
export function fixBlock({ fix, changes }: Pick<Finding, "fix" | "changes">): Markup {
  const [advice = "", ...code] = linesOfNote(fix);
  const blocks = changes
    ? changes.map(({ where, code }) => codeBlock(code, prose(capitalised(where))))
    : code.length > 0 && codeBlock(code.join("\n"));
  return html`<div class="fix">
    <p><strong>Fix:</strong> ${prose(advice)}</p>
    ${blocks}
  </div>`;
}

/** Several findings often have the same fix, which is then spelled out only for the first. */
export function findingBlock(finding: Finding, findings: readonly Finding[]): Markup {
  const first = findings.find(({ fix }) => fix === finding.fix) ?? finding;
  return html`<div class="finding ${finding.severity}">
    <h5>${titleOf(finding)}</h5>
    <div>${note(finding.message)} ${fixBlock(first === finding ? finding : { fix: `as for ${first.id}.` })}</div>
  </div>`;
}

/** The page's script puts the page's own folder in place of RUN_DIR, where it can tell that. */
export function patchBlock(trial: TrialResult, { file, text, isEnough }: Patch): Markup {
  const warning = "This patch is not enough alone. A fix also needs a change that no patch can make.";
  const label = html`Test it<span class="run-dir">, with the run's folder as RUN_DIR</span>`;
  return html`<div class="patch">
    ${!isEnough && html`<p class="notice">${warning}</p>`}
    ${codeBlock(text.trimEnd(), html`<code>${file}</code>, in the run's folder`)}
    ${codeBlock(patchCommand(trial, `RUN_DIR/${file}`), label)}
  </div>`;
}
