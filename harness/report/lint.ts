import { countBy, groupBy } from "../basics/tally.js";
import type { LintResult } from "../manifests/lint/lint.js";
import { RULES, type RuleId } from "../manifests/lint/rules/table.js";
import { SEVERITIES, type LintFinding, type Severity } from "../model/lint-finding.js";
import { alignedLines } from "../text/columns.js";
import { plainLine } from "../text/plain-text.js";
import { counted } from "../text/quantities.js";
import type { Tone } from "./content/table.js";
import { joinBlocks, painter, type Paint } from "./terminal-text.js";

const MOST_ROWS = 1000;
const TONES: Record<Severity, Tone | undefined> = { error: "bad", warning: "doubtful", info: undefined };

/** Each rule has a block. The most severe comes last, where it is still on the screen. */
export function renderLint(result: LintResult, options: { color: boolean }): string {
  const { findings, workloads, unchecked, ignored } = result;
  const paint = painter(options);
  const ofSeverity = (wanted: Severity): LintFinding[] => findings.filter(({ severity }) => severity === wanted);
  const groups = SEVERITIES.flatMap((severity) => [...groupBy(ofSeverity(severity), ({ id }) => id).values()]);
  const counts = countBy(findings, ({ severity }) => severity);
  const parts = SEVERITIES.flatMap((severity) =>
    counts[severity] ? counted(counts[severity], severity, severity === "info" ? "info" : undefined) : [],
  );
  const others = unchecked.length > 0 ? `, and ${unchecked.length} that could not be checked` : "";
  const total = `${counted(workloads.length, "workload")}${others}: ${parts.join(", ") || "no findings"}${ignored > 0 ? `, ${ignored} ignored` : ""}.`;
  const [gravest] = groups.flat();
  const blocks = [
    ...groups.reverse().map((group) => blockOf(group, paint)),
    [paint(total, gravest ? TONES[gravest.severity] : "good")],
  ];
  return `${joinBlocks(blocks)}\n`;
}

function blockOf(group: LintFinding[], paint: Paint): string[] {
  const { id, severity } = group[0] as LintFinding;
  const lines = [...groupBy(group, ({ fix }) => fix)].flatMap(([fix, own]) => {
    const rows = own
      .slice(0, MOST_ROWS)
      .map(({ file, line, workload, message }) => [`${file}:${line}`, workload, message].map(plainLine));
    const more = own.length - rows.length;
    return [
      ...alignedLines(rows, ["left", "left", "left"]).map((line) => `  ${line}`),
      ...(more > 0 ? [`  and ${more} more, which --json lists`] : []),
      `Fix: ${plainLine(fix)}`,
    ];
  });
  return [
    `${paint(id, "heading")} · ${paint(severity, TONES[severity])}`,
    ...[RULES[id as RuleId].reason, ...lines].map((line) => `  ${line}`),
  ];
}
