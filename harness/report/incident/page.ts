import type { Diagnosed, FailureGroup, Incident, LogSummary, UnreadLines, Wanted } from "../../model/incident.js";
import { plainLine } from "../../text/plain-text.js";
import { figure } from "../../text/quantities.js";
import type { Column } from "../content/table.js";
import { htmlDocument } from "../html/document.js";
import { fixBlock } from "../html/fix.js";
import { codeBlock, html, paragraph, preformatted, table, type Markup } from "../html/markup.js";
import { causeOf, certaintyOf, countsOf, HEADINGS, isAtStopOrStart, OCCASIONS } from "./content/groups.js";
import { headline, rescueNotes, scopeNotes } from "./content/headline.js";
import { examplesOf, isUnknown, logNote, reasonOf, unreadWarnings, worstUnread } from "./content/log-notes.js";
import { shortened } from "./content/names.js";
import { podColumns, stopsAndStartsNotes, worstPods } from "./content/pod-table.js";
import { reproductionNote } from "./content/reproduction.js";
import { routeLagOf } from "./content/route-lag.js";
import { timelinesSection } from "./timeline/section.js";

const MOST = { rows: 200, items: 50, examples: 5 };
const NAME_WIDTH = 80;

const SERVICE_COLUMNS: Column<Incident["services"][number]>[] = [
  { title: "Service", align: "left", text: ({ name }) => shortened(name, NAME_WIDTH) },
  { title: "Requests", align: "right", text: ({ requests }) => figure(requests) },
  { title: "Failed", align: "right", text: ({ failed }) => figure(failed) },
  { title: "Rescued", align: "right", text: ({ rescued }) => figure(rescued) },
];

function leftOut(all: number, shown: number): Markup | false {
  const text = `These are the first ${figure(shown)} of ${figure(all)}. --json has all.`;
  return all > shown && html`<p class="legend">${text}</p>`;
}

function capped<T>(items: T[], show: (item: T) => Markup): Markup {
  return html`${items.slice(0, MOST.items).map(show)}${leftOut(items.length, MOST.items)}`;
}

function section<T>(heading: string, items: T[], show: (item: T) => Markup): Markup | false {
  if (items.length === 0) return false;
  return html`<h2>${heading}</h2>
    ${capped(items, show)}`;
}

function answer(incident: Incident): Markup {
  const remarks = [...rescueNotes(incident), ...stopsAndStartsNotes(incident)];
  const answered = headline(incident);
  return html`<p class="verdict ${answered.tone}">${answered.text}</p>
    ${unreadWarnings(incident.log).map((text) => html`<p class="notice">${text} <a href="#log">See which.</a></p>`)}
    ${remarks.map(paragraph)} ${scopeNotes(incident).map((text) => html`<p class="legend">${text}</p>`)}`;
}

function groupBlock(group: FailureGroup): Markup {
  return html`<div class="finding">
    <h3>${causeOf(group)}<span>${certaintyOf(group)}</span></h3>
    <div>
      <p class="counts">${countsOf(group)}${isAtStopOrStart(group) && ` · ${OCCASIONS[group.belongsTo]}`}</p>
      ${paragraph(group.why)} ${group.fix !== null && fixBlock({ fix: group.fix })}
    </div>
  </div>`;
}

function groupSections({ failures }: Incident): Markup {
  const others = failures.filter((group) => !isAtStopOrStart(group));
  return html`${section(HEADINGS.stopOrStart, failures.filter(isAtStopOrStart), groupBlock)}
  ${others.length > 0 && html`<section class="others">${section(HEADINGS.other, others, groupBlock)}</section>`}`;
}

function lagSection(incident: Incident): Markup | false {
  const lag = routeLagOf(incident);
  return lag !== null && section(`Route lag: ${lag.value}`, lag.notes, paragraph);
}

function longTable<Row>(label: string, columns: Column<Row>[], rows: Row[]): Markup {
  return html`<div class="long">${table(label, columns, rows.slice(0, MOST.rows))}</div>
    ${leftOut(rows.length, MOST.rows)}`;
}

function podsSection(incident: Incident): Markup | false {
  const pods = worstPods(incident);
  if (pods.length === 0) return false;
  return html`<h2>Pods</h2>
    <p class="legend">Those that stopped, started or failed, the worst first. Times are in UTC.</p>
    ${longTable("Pods", podColumns(incident, pods.slice(0, MOST.rows), NAME_WIDTH), pods)}`;
}

function servicesSection({ services }: Incident): Markup | false {
  if (services.length < 2) return false;
  return html`<h2>Services</h2>
    ${longTable("Services", SERVICE_COLUMNS, services)}`;
}

const wantedBlock = ({ settles, how, command }: Wanted): Markup =>
  html`${paragraph(`${settles} ${how}`)}${command !== null && codeBlock(plainLine(command))}`;

function unreadBlock(lines: UnreadLines): Markup {
  const examples = examplesOf(lines, MOST.examples);
  return html`${paragraph(reasonOf(lines))}${examples.length > 0 && preformatted(examples.join("\n"))}`;
}

function logSection(log: LogSummary): Markup {
  const shapes = "A line can hold a client's data, so only its shape is shown: a for a word, and 0 for a number.";
  return html`<h2 id="log">The log</h2>
    ${paragraph(logNote(log))} ${capped(worstUnread(log), unreadBlock)}
    ${log.unread.some(isUnknown) && html`<p class="legend">${shapes}</p>`}`;
}

function reproductionSection({ reproduction }: Incident): Markup | false {
  if (!reproduction) return false;
  return html`${section("Reproduce it", [reproductionNote(reproduction), ...reproduction.notes], paragraph)}
  ${codeBlock(plainLine(reproduction.command))}`;
}

export function renderIncidentHtml(diagnosed: Diagnosed): string {
  const { incident } = diagnosed;
  const parts = [
    answer(incident),
    groupSections(incident),
    lagSection(incident),
    timelinesSection(diagnosed),
    podsSection(incident),
    servicesSection(incident),
    section("What more evidence would settle", incident.wanted, wantedBlock),
    section("Notes", incident.notes, paragraph),
    logSection(incident.log),
    reproductionSection(incident),
  ];
  return htmlDocument("incident", "diagnose", html`${parts}`);
}
