import { readdir, stat } from "node:fs/promises";
import { basename, dirname, extname, join } from "node:path";
import { CLAIMS } from "../claims/table.js";
import { packageFile } from "../package-files.js";
import { ALL_CLAIMS } from "./claim-sources.js";
import { DEFAULT_SCENARIO } from "./defaults.js";
import type { Problems } from "./problems.js";
import { causeOf, STDIN } from "./read-text.js";
import { didYouMean, show } from "./wording.js";

// Hidden files are editors' and macOS's own, such as `._checkout.yaml`.
const SCENARIO_FILE = /^[^.].*\.(ya?ml|json)$/i;

export function shippedFile(name: string = DEFAULT_SCENARIO): string {
  return packageFile("scenarios", `${name}.yaml`);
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
  // These lists only improve a message, so a folder that cannot be listed has no names to offer.
  const namesIn = (folder: string): Promise<string[]> => filesIn(folder).catch(() => []);
  const shipped = (await namesIn(packageFile("scenarios"))).map((file) => basename(file, extname(file)));
  if (shipped.includes(source)) return [shippedFile(source)];

  const neighbours = (await namesIn(dirname(source))).filter((file) => file !== source);
  const names = [ALL_CLAIMS, ...shipped];
  const claim = CLAIMS.find(({ id }) => id === source);
  const hint = claim
    ? `; did you mean "${ALL_CLAIMS}/${claim.id}"?`
    : didYouMean(source, [...names, ...neighbours]) || `; the shipped ones are ${names.join(", ")}`;
  problems.about(source || show(source), `there is no such file, folder or shipped scenario${hint}`);
  return [];
}
