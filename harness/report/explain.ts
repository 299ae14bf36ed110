import { countBy, groupBy } from "../basics/tally.js";
import type { ExplainResult, Explanation, WaitingOn } from "../model/explanation.js";
import { plainLine } from "../text/plain-text.js";
import { counted, figure, tallied } from "../text/quantities.js";
import type { Tone } from "./content/table.js";
import { joinBlocks, painter, type Paint } from "./terminal-text.js";

const MOST_SHOWN_SEPARATELY = 2;
const NAMES_SHOWN = 10;

const HEADLINES: Record<WaitingOn, [text: string, tone: Tone]> = {
  grace: ["waiting on its grace period", "good"],
  finalizer: ["waiting on a finalizer", "bad"],
  node: ["waiting on its node", "bad"],
  runtime: ["waiting on the container runtime", "bad"],
  nothing: ["waiting on nothing", "good"],
  unknown: ["waiting on something unknown", "doubtful"],
};
const CLOCKS: Record<ExplainResult["clock"], string> = {
  "api-server": "now, by the API server's clock",
  "this-machine": "now, by this machine's clock",
  given: "from --at",
};

const fullName = ({ namespace, name }: Explanation): string => plainLine(`${namespace}/${name}`);

function headline({ waitingOn, layers }: Explanation): string {
  const others = layers.filter((layer) => layer !== waitingOn);
  return HEADLINES[waitingOn][0] + (others.length > 0 ? ` (also held by: ${others.join(", ")})` : "");
}

/** A trial's report suggests no commands, because the pod is gone by the time the report is read. */
export function explanationLines(pod: Explanation): string[] {
  return [`Pod ${pod.name} was ${headline(pod)}.`, pod.why, ...pod.evidence].map(plainLine);
}

function blockOf(pod: Explanation, paint: Paint): string[] {
  const line = (indent: string) => (text: string) => indent + plainLine(text);
  return [
    `${paint(fullName(pod), "heading")} · ${paint(headline(pod), HEADLINES[pod.waitingOn][1])}`,
    line("  ")(pod.why),
    ...pod.evidence.map(line("    - ")),
    ...pod.cannotTell.map(line("  Cannot tell: ")),
    ...pod.warnings.map(line(`  ${paint("Warning:", "doubtful")} `)),
    line(`  ${paint("Next:", "heading")} `)(pod.next),
    ...pod.later.flatMap(({ when, command }) => [line("  ")(`${when}:`), line("    ")(command)]),
  ];
}

function blocksOf(alike: Explanation[], paint: Paint): string[][] {
  const [first, ...rest] = alike;
  if (!first || alike.length <= MOST_SHOWN_SEPARATELY) return alike.map((pod) => blockOf(pod, paint));
  const names = rest.slice(0, NAMES_SHOWN).map(fullName).join(", ");
  const more = rest.length > NAMES_SHOWN ? ` and ${figure(rest.length - NAMES_SHOWN)} more; --json has each` : "";
  return [[...blockOf(first, paint), `  The same holds for ${counted(rest.length, "other pod")}: ${names}${more}.`]];
}

/** Pods that are stuck in the same way share a block. */
export function renderExplain({ pods, at, clock, examined, notes }: ExplainResult, style: { color: boolean }): string {
  const paint = painter(style);
  const groups = groupBy(pods, ({ layers, why, warnings }) => JSON.stringify([layers, why, warnings]));
  const counts = tallied(Object.entries(countBy(pods, ({ waitingOn }) => waitingOn)));
  const ending = [
    ...(pods.length === 0 ? [`No pod is Terminating, of ${figure(examined)} examined.`] : []),
    ...(pods.length > 1 ? [`${counted(pods.length, "pod")}: ${counts}.`] : []),
    `Judged as of ${at} (${CLOCKS[clock]}).`,
    ...notes.map(plainLine),
  ];
  const blocks = [...[...groups.values()].flatMap((alike) => blocksOf(alike, paint)), ending];
  return `${joinBlocks(blocks)}\n`;
}
