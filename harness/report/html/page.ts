import type { JudgedRun } from "../../analysis/run.js";
import type { ClaimResult, TrialResult } from "../../model/result.js";
import { answerInWords, CLAIM_COLUMNS, claimNotes } from "../content/claim-notes.js";
import { adviceFor } from "../content/recovery-notes.js";
import { endingNote, runNotes, totals } from "../content/run-notes.js";
import { namerOf, urgencyOf } from "../content/trial-notes.js";
import { anchorOf, SIGNS } from "./badge.js";
import { htmlDocument } from "./document.js";
import { html, note, table, type Markup } from "./markup.js";
import { matrix } from "./matrix.js";
import { trialSection } from "./trial.js";

const SHUTDOWN_ROWS = { inPage: 1200, inTrial: 40 };
const MOST_OPEN = 3;

export function renderHtml({ result, timelines }: JudgedRun): string {
  const { trials, claims } = result;
  const total = totals(result);
  const ending = endingNote(result);
  const names = [...new Set(trials.map(({ scenario }) => scenario)), ...(claims.length > 0 ? ["claims"] : [])];
  const scenarios = names.join(", ");
  const notes = runNotes(result);

  const main = html`<p class="verdict ${total.tone}">
      <span aria-hidden="true">${SIGNS[total.tone]}</span> ${total.text}
    </p>
    ${ending && html`<div class="notice">${note(ending)}</div>`}
    <p class="legend">${notes.slice(0, 2).join(" ")}</p>
    ${trials.length > 0 && trialsPart(trials, timelines)} ${claims.length > 0 && claimsPart(claims)}
    <h2>How it ran</h2>
    <ul>
      ${notes.map((text) => html`<li>${text}</li>`)}
    </ul>`;
  return htmlDocument("page", scenarios, main);
}

function trialsPart(trials: readonly TrialResult[], timelines: JudgedRun["timelines"]): Markup {
  const nameOf = namerOf(trials);
  const ordered = trials.toSorted((a, b) => urgencyOf(b) - urgencyOf(a));
  const urgent = ordered.filter(urgencyOf).slice(0, MOST_OPEN);
  const open = urgent.length > 0 ? urgent : [ordered.find(({ verdict }) => verdict === "fail") ?? ordered[0]];
  const rows = Math.min(SHUTDOWN_ROWS.inTrial, Math.ceil(SHUTDOWN_ROWS.inPage / trials.length));
  const sections = ordered.map((trial) => {
    const options = { anchor: anchorOf(trial, trials), name: nameOf(trial), isOpen: open.includes(trial), rows };
    return trialSection(trial, timelines.get(trial.id) ?? [], options);
  });
  return html`${matrix(trials)}
    <p class="legend">
      The counts are failed requests. ECONNRESET also counts connections closed with no answer, as Node's client does. A
      verdict is the expected one unless it says otherwise, and leads to its trial.
    </p>
    ${adviceFor(trials).map(note)}
    <h2>Trials</h2>
    ${sections}`;
}

function claimsPart(claims: readonly ClaimResult[]): Markup {
  return html`<h2>Claims</h2>
    ${table("Claims", CLAIM_COLUMNS, claims)}
    ${claims.toSorted((a, b) => urgencyOf(b) - urgencyOf(a)).map(claimSection)}`;
}

function claimSection(claim: ClaimResult): Markup {
  return html`<details class="trial" ${claim.outcome !== "expected" && "open"}>
    <summary>
      <h3>${claim.id}</h3>
      <span class="loss">${answerInWords(claim)}</span>
    </summary>
    ${claimNotes(claim).map(note)}
  </details>`;
}
