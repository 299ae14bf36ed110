import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { basename, extname, join } from "node:path";
import { packageFile } from "../basics/package-files.js";
import { besideFile } from "../input/read-text.js";
import { DEFAULT_SCENARIO } from "./defaults.js";

// Hidden files are skipped, because editors and macOS leave ones such as `._checkout.yaml`.
const SCENARIO_FILE = /^[^.].*\.(ya?ml|json)$/i;

export function shippedFile(name: string = DEFAULT_SCENARIO): string {
  return packageFile("scenarios", `${name}.yaml`);
}

export const INCIDENTS = "incidents";
/** The subfolders of shipped scenarios. The name of one runs all that are in it. */
export const GROUPS = [INCIDENTS, "protocols", "servers"];

/** Such as `quick` and `incidents/router-lag`. */
export async function shippedNames(): Promise<string[]> {
  const namesIn = async (...folder: string[]): Promise<string[]> =>
    (await filesIn(packageFile("scenarios", ...folder))).map((file) =>
      [...folder, basename(file, extname(file))].join("/"),
    );
  return (await Promise.all([namesIn(), ...GROUPS.map((group) => namesIn(group))])).flat();
}

/** The file that `extends` means: one beside the scenario, else a shipped one of that name. */
export async function extendedFile(file: string, reference: string): Promise<string> {
  const beside = besideFile(file, reference);
  return !existsSync(beside) && (await shippedNames()).includes(reference) ? shippedFile(reference) : beside;
}

export async function filesIn(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true });
  const files = entries.filter((entry) => !entry.isDirectory() && SCENARIO_FILE.test(entry.name));
  return files.map((entry) => join(folder, entry.name)).sort();
}
