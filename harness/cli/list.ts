import { InputError } from "../errors.js";
import { packageFile } from "../package-files.js";
import { listShipped } from "../plan/sources/catalogue.js";
import { renderJson } from "../report/json.js";
import { alignColumns } from "../text/columns.js";
import { printable } from "../text/wording.js";

/** With `groups`, only those of these names, or in these folders. */
export async function list(groups: string[], { json }: { json?: boolean }): Promise<void> {
  const all = await listShipped();
  const isIn = (group: string, name: string): boolean => `${name}/`.startsWith(`${group.replace(/\/$/, "")}/`);
  const unknown = groups.filter((group) => !all.some(({ name }) => isIn(group, name)));
  if (unknown.length > 0)
    throw new InputError(unknown.map((group) => printable(`--list: no shipped scenario is called ${group}`)));
  const scenarios = all.filter(({ name }) => groups.length === 0 || groups.some((group) => isIn(group, name)));
  if (json) return void process.stdout.write(renderJson({ scenarios }));

  const rows = alignColumns(
    scenarios.map(({ name, about }) => [name, about]),
    ["left", "left"],
  );
  const lines = [
    ...rows.map((cells) => cells.join("  ").trimEnd()),
    "",
    "Run one by its name, or all of a kind as `incidents` or `claims`.",
    `To change one, copy its file from ${packageFile("scenarios")}`,
  ];
  process.stdout.write(`${lines.join("\n")}\n`);
}
