import { existsSync } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { basename, dirname, extname, join } from "node:path";
import { CLAIMS } from "../claims/table.js";
import { packageFile } from "../package-files.js";
import { ALL_CLAIMS } from "./claim-sources.js";
import { DEFAULT_SCENARIO } from "./defaults.js";
import type { Problems } from "./problems.js";
import { besideFile, causeOf, STDIN } from "./read-text.js";
import { didYouMean, show } from "./wording.js";

// Hidden files are editors' and macOS's own, such as `._checkout.yaml`.
const SCENARIO_FILE = /^[^.].*\.(ya?ml|json)$/i;

export function shippedFile(name: string = DEFAULT_SCENARIO): string {
  return packageFile("scenarios", `${name}.yaml`);
}

export const INCIDENTS = "incidents";

/** Such as `quick` and `incidents/router-lag`. */
export async function shippedNames(): Promise<string[]> {
  const namesIn = async (...folder: string[]): Promise<string[]> =>
    (await filesIn(packageFile("scenarios", ...folder))).map((file) =>
      [...folder, basename(file, extname(file))].join("/"),
    );
  return [...(await namesIn()), ...(await namesIn(INCIDENTS))];
}

/** The file that `extends` means: one beside the scenario, else a shipped one of that name. */
export async function extendedFile(file: string, reference: string): Promise<string> {
  const beside = besideFile(file, reference);
  return !existsSync(beside) && (await shippedNames()).includes(reference) ? shippedFile(reference) : beside;
}

/** The files that one argument stands for. It gives none only after reporting why. */
export async function findFiles(source: string, problems: Problems): Promise<string[]> {
  if (source === STDIN) return [STDIN];
  try {
    if (!(await stat(source)).isDirectory()) return [source];
    const files = await filesIn(source);
    if (files.length === 0) problems.about(source, "this folder has no .yaml, .yml or .json file directly in it");
    return files;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOENT" || code === "ENOTDIR") return findShipped(source, problems);
    problems.about(source, `cannot be read: ${causeOf(error)}`);
    return [];
  }
}

async function filesIn(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true });
  const files = entries.filter((entry) => !entry.isDirectory() && SCENARIO_FILE.test(entry.name));
  return files.map((entry) => join(folder, entry.name)).sort();
}

async function findShipped(source: string, problems: Problems): Promise<string[]> {
  const shipped = await shippedNames();
  const path = source.replaceAll("\\", "/").replace(/\/$/, "");
  if (path === INCIDENTS) return filesIn(packageFile("scenarios", INCIDENTS));
  const name = [path, `${INCIDENTS}/${path}`].find((it) => shipped.includes(it));
  if (name !== undefined) return [shippedFile(name)];

  // This list only improves a message, so a folder that cannot be listed has no names to offer.
  const neighbours = (await filesIn(dirname(source)).catch(() => [])).filter((file) => file !== source);
  const groups = [ALL_CLAIMS, INCIDENTS, ...shipped.filter((it) => !it.includes("/"))];
  const names = [...groups, ...shipped, ...shipped.map((it) => basename(it))];
  const claim = CLAIMS.find(({ id }) => id === source);
  const hint = claim
    ? `; did you mean "${ALL_CLAIMS}/${claim.id}"?`
    : didYouMean(source, [...names, ...neighbours]) || `; the shipped ones are ${groups.join(", ")}`;
  problems.about(source || show(source), `there is no such file, folder or shipped scenario${hint}`);
  return [];
}
