import { groupBy } from "../../basics/tally.js";
import { ERROR_COLUMNS, lossesOf } from "../../model/losses.js";
import type { TrialResult } from "../../model/result.js";
import { figure } from "../../text/quantities.js";
import { firstAttemptLosses } from "../content/first-attempt.js";
import { variantOf } from "../content/matrix-table.js";
import { nameColumns, settingColumns } from "../content/summary-table.js";
import type { Column } from "../content/table.js";
import { anchorOf } from "./anchor.js";
import { badge } from "./badge.js";
import { html, type Markup } from "./markup.js";

const PRESTOP_WIDTH = 14;
/** More disruptions than this go on in another table. matrix.css has a width for each number up to it. */
const MOST_ACROSS = 4;
const GROUP_WIDTH = ERROR_COLUMNS.length + 1;

export const MATRIX_LEGEND = html`<p class="legend">
  The counts are lost requests. A verdict is the expected one unless it says otherwise, and leads to its trial.
  ECONNRESET also counts connections closed with no answer, as Node's client does.
</p>`;

/** The variants against the disruptions. Each verdict links to its trial. */
export function matrix(trials: readonly TrialResult[]): Markup {
  const disruptions = [...new Set(trials.map(({ disruption }) => disruption))];
  const tables = groupBy(trials, ({ disruption }) => Math.floor(disruptions.indexOf(disruption) / MOST_ACROSS));
  return html`${[...tables.values()].map((own) => tableOf(own, nameColumns(trials)))}`;
}

const breakingAt = (place: RegExp, text: string): Markup[] => text.split(place).map((part) => html`${part}<wbr />`);

/** Where the counts do not fit, the style sheet shows their sum in their place. */
function cellsOf(trial: TrialResult | undefined, name: string): Markup {
  if (!trial) return html`<td class="first none" colspan="${GROUP_WIDTH}">not run</td>`;
  const { sent, lost, byColumn } = lossesOf(trial.streams);
  const label = `${name} under ${trial.disruption}: ${trial.verdict}, ${trial.outcome}`;
  const retried = trial.firstAttempt && `first attempt: inconclusive, ${firstAttemptLosses(trial.firstAttempt)}`;
  const hasCounts = sent > 0 && trial.verdict !== "inconclusive";
  const counts = ERROR_COLUMNS.map((column) => byColumn[column]).map(
    (count) => html`<td class="count right ${count === 0 && "none"}">${figure(count)}</td>`,
  );
  return html`<td class="first" colspan="${hasCounts ? 1 : GROUP_WIDTH}">
      <a href="#${anchorOf(trial.id)}" aria-label="${label}">${badge(trial)}</a>
      ${sent > 0 && html`<span class="sum ${hasCounts && "without-counts"}">${figure(lost)} lost</span>`}
      ${retried && html`<small class="retried">${retried}</small>`}
    </td>
    ${hasCounts && counts}`;
}

function tableOf(trials: TrialResult[], names: Column<TrialResult>[]): Markup {
  const disruptions = [...new Set(trials.map(({ disruption }) => disruption))];
  const settings = settingColumns(PRESTOP_WIDTH);
  const variants = groupBy(trials, variantOf);

  const rows = [...variants.values()].map((own) => {
    const first = own[0] as TrialResult;
    const name = names.map((column) => column.text(first)).join(" · ");
    const known = settings.filter((column) => !["-", "none"].includes(column.text(first)));
    const inBrief = known.map((column) => `${column.title} ${column.text(first)}`).join(" · ");
    const trialUnder = (wanted: string): TrialResult | undefined => own.find(({ disruption }) => disruption === wanted);
    return html`<tr>
      <th scope="row">${name} <small class="without-counts">${inBrief}</small></th>
      ${settings.map((column) => html`<td class="setting ${column.align}">${column.text(first)}</td>`)}
      ${disruptions.map((disruption) => cellsOf(trialUnder(disruption), name))}
    </tr>`;
  });
  const countHeads = ERROR_COLUMNS.map(
    (title) => html`<th scope="col" class="right">${breakingAt(/(?<=^ECONN)/, title)}</th>`,
  );
  return html`<div class="matrix across-${disruptions.length}">
    <table aria-label="Variants against disruptions">
      <thead>
        <tr>
          <th scope="col" rowspan="2" class="setting">${names.map(({ title }) => title).join(" · ")}</th>
          ${settings.map(({ title, align }) => html`<th scope="col" rowspan="2" class="setting ${align}">${title}</th>`)}
          ${disruptions.map((name) => html`<th scope="colgroup" colspan="${GROUP_WIDTH}" class="first">${breakingAt(/(?<=\+)/, name)}</th>`)}
        </tr>
        <tr class="counts">
          ${disruptions.map(() => [html`<th scope="col" class="first">Verdict</th>`, countHeads])}
        </tr>
      </thead>
      <tbody>
        ${rows}
      </tbody>
    </table>
  </div>`;
}
