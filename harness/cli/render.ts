/** The output of the commands that have no report of their own in report/. */
import { packageFile } from "../basics/package-files.js";
import type { Diagnosis } from "../commands/doctor.js";
import type { Shipped } from "../plan/sources/catalogue.js";
import { alignColumns } from "../text/columns.js";
import { plainText } from "../text/plain-text.js";

const INDENT = " ".repeat(18);

export function renderList({ scenarios }: { scenarios: Shipped[] }): string {
  const rows = scenarios.map(({ name, about }) => [name, about]);
  return [
    ...alignColumns(rows, ["left", "left"]).map((cells) => cells.join("  ").trimEnd()),
    "",
    "Run one by its name, or all of a kind as `incidents` or `claims`.",
    `To change one, copy its file from ${packageFile("scenarios")}\n`,
  ].join("\n");
}

export function renderDiagnosis({ ready, checks }: Diagnosis): string {
  const lines = checks.map(({ name, status, found, fix }) => {
    const text = (fix ? `${found}\n${fix}` : found).replaceAll("\n", `\n${INDENT}`);
    return plainText(`${status.padEnd(9)}${name.padEnd(9)}${text}`);
  });
  return `${lines.join("\n")}\n\nThis machine ${ready ? "can run a cluster" : "cannot run a cluster yet"}.\n`;
}
