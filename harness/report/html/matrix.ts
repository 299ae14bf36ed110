import { groupBy } from "../../basics/tally.js";
import { lossesOf } from "../../model/losses.js";
import type { TrialResult } from "../../model/result.js";
import { figure } from "../../text/quantities.js";
import { firstAttemptLosses } from "../content/first-attempt.js";
import { variantOf } from "../content/matrix-table.js";
import { nameColumns, settingColumns } from "../content/summary-table.js";
import { anchorOf, badge } from "./badge.js";
import { html, scrolling, type Markup } from "./markup.js";

const PRESTOP_WIDTH = 14;
const COUNT_TITLES = ["502", "ECONNRESET", "Other"];

/** The table of variants against disruptions. Each verdict links to its trial. */
export function matrix(trials: readonly TrialResult[]): Markup {
  const disruptions = [...new Set(trials.map(({ disruption }) => disruption))];
  const variants = groupBy(trials, variantOf);
  const [names, settings] = [nameColumns(trials), settingColumns(PRESTOP_WIDTH)];

  function cells(trial: TrialResult | undefined): Markup {
    if (!trial) return html`<td class="first none" colspan="4">not run</td>`;
    const { sent, lost, byColumn } = lossesOf(trial.streams);
    const counts = [byColumn[502], byColumn.ECONNRESET, lost - byColumn[502] - byColumn.ECONNRESET];
    const label = `${trial.variant} under ${trial.disruption}: ${trial.verdict}, ${trial.outcome}`;
    const retried = trial.firstAttempt && `first attempt: inconclusive, ${firstAttemptLosses(trial.firstAttempt)}`;
    return html`<td class="first">
        <a href="#${anchorOf(trial, trials)}" aria-label="${label}">${badge(trial)}</a
        >${retried && html`<br /><small>${retried}</small>`}
      </td>
      ${counts.map((count) => html`<td class="right ${count === 0 && "none"}">${sent > 0 ? figure(count) : "-"}</td>`)}`;
  }

  const rows = [...variants.values()].map((own) => {
    const first = own[0] as TrialResult;
    return html`<tr>
      ${names.map((column) => html`<th scope="row">${column.text(first)}</th>`)}
      ${settings.map((column) => html`<td class="${column.align}">${column.text(first)}</td>`)}
      ${disruptions.map((name) => cells(own.find(({ disruption }) => disruption === name)))}
    </tr>`;
  });
  const countHeads = COUNT_TITLES.map((title) => html`<th scope="col" class="right">${title}</th>`);
  return scrolling(
    "Variants against disruptions",
    html`<table class="matrix">
      <thead>
        <tr>
          ${[...names, ...settings].map(({ title, align }) => html`<th scope="col" rowspan="2" class="${align}">${title}</th>`)}
          ${disruptions.map((name) => html`<th scope="colgroup" colspan="4" class="first">${name}</th>`)}
        </tr>
        <tr class="counts">
          ${disruptions.map(
            () =>
              html`<th scope="col" class="first">Verdict</th>
                ${countHeads}`,
          )}
        </tr>
      </thead>
      <tbody>
        ${rows}
      </tbody>
    </table>`,
  );
}
