import { readdir, realpath, stat } from "node:fs/promises";
import { join } from "node:path";
import { causeOf } from "../../basics/errors.js";
import type { Problems } from "../../input/problems.js";
import { STDIN } from "../../input/read-text.js";
import { show } from "../../text/wording.js";

const MANIFEST = /\.(ya?ml|json)$/i;
const MOST_FILES = 5000;

/** What is deployed from such a folder is a tool's output, and not the files in it. */
const SOURCE_FOLDERS: [RegExp, string, string][] = [
  [/^Chart\.yaml$/, "a Helm chart", "helm template"],
  [/^(kustomization\.ya?ml|Kustomization)$/, "a kustomization", "kubectl kustomize"],
];

export interface ManifestFile {
  path: string;
  /** False for a file that was found in a folder, which need not hold Kubernetes objects. */
  wasNamed: boolean;
}

/** The files that one argument stands for. If there are none, it reports why. */
export async function findManifests(source: string, problems: Problems): Promise<ManifestFile[]> {
  const files: string[] = [];
  const refusals: [subject: string, cause: string][] = [];
  const walked = new Set<string>();

  async function walk(folder: string): Promise<void> {
    const real = await realpath(folder);
    if (walked.has(real)) return;
    walked.add(real);
    // Hidden files belong to editors and tools. A mounted ConfigMap also has each file twice, through hidden folders.
    const entries = (await readdir(folder, { withFileTypes: true }))
      .filter(({ name }) => !name.startsWith(".") && name !== "node_modules")
      .sort((a, b) => (a.name < b.name ? -1 : 1));
    const [, what, tool] = SOURCE_FOLDERS.find(([marker]) => entries.some(({ name }) => marker.test(name))) ?? [];
    if (what)
      return void refusals.push([folder, `this is ${what}; pipe the output of \`${tool}\` in, with - as the path`]);
    for (const entry of entries) {
      if (files.length > MOST_FILES) return;
      const path = join(folder, entry.name);
      // A broken link is reported when it is read, if it is named like a manifest.
      const target = entry.isSymbolicLink() ? await stat(path).catch(() => entry) : entry;
      if (target.isDirectory()) await walk(path);
      else if (MANIFEST.test(entry.name)) files.push(path);
    }
  }

  try {
    if (source === STDIN || !(await stat(source)).isDirectory()) return [{ path: source, wasNamed: true }];
    await walk(source);
  } catch (error) {
    refusals.push([(error as NodeJS.ErrnoException).path || show(source), `cannot be read: ${causeOf(error)}`]);
  }
  if (files.length > MOST_FILES) refusals.push([source, `this folder has more than the limit of ${MOST_FILES} files`]);
  if (files.length + refusals.length === 0) refusals.push([source, "this folder has no .yaml, .yml or .json file"]);
  for (const [subject, cause] of refusals) problems.about(subject, cause);
  return refusals.length > 0 ? [] : files.map((path) => ({ path, wasNamed: false }));
}
