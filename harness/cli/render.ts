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
  const has = (status: string): boolean => checks.some((check) => check.status === status);
  const conclusion = [
    has("risky")
      ? "This machine can run a cluster, but only at the risk named above"
      : "This machine can run a cluster",
    has("unknown") ? ", provided that it can download the images" : "",
    has("low") ? ". See the lines marked low for what holds it back" : "",
  ];
  return `${lines.join("\n")}\n\n${ready ? conclusion.join("") : "This machine cannot run a cluster yet"}.\n`;
}
