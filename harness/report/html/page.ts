import type { JudgedRun } from "../../analysis/run.js";
import type { ClaimResult, RunResult, TrialResult } from "../../model/result.js";
import { counted } from "../../text/quantities.js";
import { answerInWords, CLAIM_COLUMNS, claimNotes } from "../content/claim-notes.js";
import { adviceFor } from "../content/recovery-notes.js";
import { runNotes } from "../content/run-notes.js";
import { namerOf, urgencyOf } from "../content/trial-notes.js";
import { anchorOf } from "./anchor.js";
import { htmlDocument } from "./document.js";
import { runHeadline } from "./headline.js";
import { html, note, prose, table, type Markup } from "./markup.js";
import { matrix, MATRIX_LEGEND } from "./matrix.js";
import { isOneService, serviceAnswer } from "./service-answer.js";
import { trialSection } from "./trial.js";
import { tuneAnswer } from "./tune-answer.js";

const SHUTDOWN_ROWS = { inPage: 1200, inTrial: 40 };
const MOST = { open: 3, names: 3 };

export function renderHtml({ result, timelines }: JudgedRun): string {
  const { trials, claims } = result;
  const main = html`${firstScreen(result)} ${trials.length > 0 && trialsPart(trials, timelines)}
    ${claims.length > 0 && claimsPart(claims)}
    <h2>How it ran</h2>
    <ul>
      ${runNotes(result).map((text) => html`<li>${prose(text)}</li>`)}
    </ul>`;
  return htmlDocument("page", subjectOf(result), main);
}

function subjectOf({ trials, claims }: RunResult): string {
  const names = [...new Set(trials.map(({ scenario }) => scenario))];
  const noun = trials.every(({ config }) => config.app === "user") ? "service" : "scenario";
  const shown = names.length > MOST.names ? [counted(names.length, noun)] : names;
  return [...shown, ...(claims.length > 0 ? ["claims"] : [])].join(", ");
}

function firstScreen(result: RunResult): Markup {
  const { answer, trials } = result;
  if (answer && result.complete) return tuneAnswer(result, answer);
  if (isOneService(result)) return serviceAnswer(result);
  return html`${runHeadline(result)}
    <p class="legend ran">${runNotes(result).slice(0, 2).join(" ")}</p>
    ${trials.length > 0 && [matrix(trials), MATRIX_LEGEND]}`;
}

/** What did not end as expected, or else one trial: a failure if there is one. */
function openAtFirst(ordered: TrialResult[]): TrialResult[] {
  const urgent = ordered.filter(urgencyOf).slice(0, MOST.open);
  if (urgent.length > 0) return urgent;
  return [...ordered.filter(({ verdict }) => verdict === "fail"), ...ordered].slice(0, 1);
}

function trialsPart(trials: readonly TrialResult[], timelines: JudgedRun["timelines"]): Markup {
  const nameOf = namerOf(trials);
  const ordered = trials.toSorted((a, b) => urgencyOf(b) - urgencyOf(a));
  const open = openAtFirst(ordered);
  const rows = Math.min(SHUTDOWN_ROWS.inTrial, Math.ceil(SHUTDOWN_ROWS.inPage / trials.length));
  const sections = ordered.map((trial) => {
    return trialSection(trial, timelines.get(trial.id) ?? [], {
      name: nameOf(trial),
      isOpen: open.includes(trial),
      rows,
    });
  });
  return html`${adviceFor(trials).map(note)}
    <h2>Trials</h2>
    ${sections}`;
}

function claimsPart(claims: readonly ClaimResult[]): Markup {
  return html`<h2>Claims</h2>
    ${table("Claims", CLAIM_COLUMNS, claims)}
    ${claims.toSorted((a, b) => urgencyOf(b) - urgencyOf(a)).map(claimSection)}`;
}

function claimSection(claim: ClaimResult): Markup {
  return html`<details class="trial" id="${anchorOf(`claim/${claim.id}`)}" ${claim.outcome !== "expected" && "open"}>
    <summary>
      <h3>${claim.id}</h3>
      <span class="loss">${answerInWords(claim)}</span>
    </summary>
    ${claimNotes(claim).map(note)}
  </details>`;
}
