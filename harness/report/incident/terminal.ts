import type { FailureGroup, Incident, LogSummary, Reproduction, Wanted } from "../../model/incident.js";
import { alignedLines, clip } from "../../text/columns.js";
import { plainLine, quotedLines } from "../../text/plain-text.js";
import { counted, figure } from "../../text/quantities.js";
import { joinBlocks, painter, type Paint } from "../terminal-text.js";
import { causeOf, certaintyOf, countsOf, isAtStopOrStart, HEADINGS, OCCASIONS } from "./content/groups.js";
import { headline, rescueNotes, scopeNotes } from "./content/headline.js";
import { examplesOf, linesIn, logNote, reasonOf, unreadWarnings, worstUnread } from "./content/log-notes.js";
import { podColumns, stopsAndStartsNotes, worstPods } from "./content/pod-table.js";
import { reproductionNote } from "./content/reproduction.js";
import { routeLagOf } from "./content/route-lag.js";

const MOST = { groups: 4, otherGroups: 3, pods: 6, wanted: 4, notes: 6, reasons: 4, examples: 1 };
const NAME_WIDTH = 30;
const SENTENCES_WIDTH = 600;
const THE_REST = "see report.html or --json.";

const line = (indent: string) => (text: string) => indent + clip(plainLine(text), SENTENCES_WIDTH);

/** The lines of the first few items, and then one that counts the others. */
function capped<T>(items: T[], most: number, linesOf: (item: T) => string[], others: (rest: T[]) => string): string[] {
  const rest = items.slice(most);
  return [...items.slice(0, most).flatMap(linesOf), ...(rest.length > 0 ? [`  And ${others(rest)}: ${THE_REST}`] : [])];
}

const under = (heading: string, lines: string[], paint: Paint): string[] =>
  lines.length > 0 ? [paint(heading, "heading"), ...lines] : [];

function answerBlock(incident: Incident, paint: Paint): string[] {
  const { text, tone } = headline(incident);
  return [
    paint(paint(text, tone), "heading"),
    ...unreadWarnings(incident.log).map((warning) => `${paint("Warning:", "doubtful")} ${warning}`),
    ...rescueNotes(incident),
    ...stopsAndStartsNotes(incident),
    ...scopeNotes(incident),
  ];
}

function groupLines(group: FailureGroup, paint: Paint): string[] {
  const isBlamed = isAtStopOrStart(group);
  const cause = paint(causeOf(group), isBlamed ? "bad" : "doubtful") + certaintyOf(group);
  return [
    `  ${[cause, ...(isBlamed ? [OCCASIONS[group.belongsTo]] : []), plainLine(countsOf(group))].join(" · ")}`,
    line("    ")(group.why),
    ...(group.fix === null ? [] : quotedLines(`Fix: ${group.fix}`, "    ")),
  ];
}

function groupsBlock(heading: string, groups: FailureGroup[], most: number, paint: Paint): string[] {
  const others = (rest: FailureGroup[]): string => {
    const failed = rest.reduce((sum, group) => sum + group.failed, 0);
    return `${counted(rest.length, "more group")}, in which ${figure(failed)} failed`;
  };
  const lines = capped(groups, most, (group) => groupLines(group, paint), others);
  return under(heading, lines, paint);
}

function lagBlock(incident: Incident, paint: Paint): string[] {
  const lag = routeLagOf(incident);
  return lag ? [`${paint("Route lag:", "heading")} ${lag.value}`, ...lag.notes.map(line("  "))] : [];
}

function podsBlock(incident: Incident, paint: Paint): string[] {
  const pods = worstPods(incident);
  if (pods.length === 0) return [];
  const shown = pods.slice(0, MOST.pods);
  const columns = podColumns(incident, shown, NAME_WIDTH);
  const rows = [columns.map(({ title }) => title), ...shown.map((pod) => columns.map((column) => column.text(pod)))];
  const alignments = columns.map(({ align }) => align);
  return [
    `${paint("Pods", "heading")} that stopped, started or failed, the worst first (times in UTC)`,
    ...alignedLines(rows, alignments).map((row) => `  ${row}`),
    ...(pods.length > shown.length ? [`  And ${counted(pods.length - shown.length, "more pod")}: ${THE_REST}`] : []),
  ];
}

/** A command is never shortened, so that it can be pasted. */
const wantedLines = ({ settles, how, command }: Wanted): string[] => [
  line("  ")(`${settles} ${how}`),
  ...(command === null ? [] : [`    ${plainLine(command)}`]),
];

const more = (rest: unknown[]): string => `${figure(rest.length)} more`;
const noteLines = (notes: string[]): string[] => capped(notes, MOST.notes, (note) => [line("  ")(note)], more);

function logBlock(log: LogSummary): string[] {
  const reasons = capped(
    worstUnread(log),
    MOST.reasons,
    (lines) => [line("  ")(reasonOf(lines)), ...examplesOf(lines, MOST.examples).map(line("    such as "))],
    (rest) => `${counted(linesIn(rest), "line")} for ${counted(rest.length, "other reason")}`,
  );
  return [logNote(log), ...reasons];
}

function reproductionBlock(reproduction: Reproduction, paint: Paint): string[] {
  return [
    ...under("Reproduce it", noteLines([reproductionNote(reproduction), ...reproduction.notes]), paint),
    `  ${paint("Next:", "heading")} ${plainLine(reproduction.command)}`,
  ];
}

/** The answer comes first, and the next command last. */
export function renderIncident(incident: Incident, style: { color: boolean }): string {
  const paint = painter(style);
  const { failures, wanted, notes, log, reproduction } = incident;
  const others = failures.filter((group) => !isAtStopOrStart(group));
  const blocks = [
    answerBlock(incident, paint),
    groupsBlock(HEADINGS.stopOrStart, failures.filter(isAtStopOrStart), MOST.groups, paint),
    groupsBlock(HEADINGS.other, others, MOST.otherGroups, paint),
    lagBlock(incident, paint),
    podsBlock(incident, paint),
    under("What more evidence would settle", capped(wanted, MOST.wanted, wantedLines, more), paint),
    under("Notes", noteLines(notes), paint),
    logBlock(log),
    reproduction ? reproductionBlock(reproduction, paint) : [],
  ];
  return `${joinBlocks(blocks)}\n`;
}
