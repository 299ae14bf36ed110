import { stat } from "node:fs/promises";
import { basename, dirname } from "node:path";
import { CLAIMS } from "../../../scenarios/claims/table.js";
import { causeOf } from "../../basics/errors.js";
import { packageFile } from "../../basics/package-files.js";
import type { Problems } from "../../input/problems.js";
import { STDIN } from "../../input/read-text.js";
import { shippedFile, GROUPS, shippedNames, filesIn } from "../../scenario/shipped.js";
import { didYouMean, show } from "../../text/wording.js";
import { ALL_CLAIMS } from "./claim-sources.js";

/** The files that one argument names. If there are none, it reports why. */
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

async function findShipped(source: string, problems: Problems): Promise<string[]> {
  const shipped = await shippedNames();
  const path = source.replaceAll("\\", "/").replace(/\/$/, "");
  if (GROUPS.includes(path)) return filesIn(packageFile("scenarios", path));
  const name = [path, ...GROUPS.map((group) => `${group}/${path}`)].find((it) => shipped.includes(it));
  if (name !== undefined) return [shippedFile(name)];

  // This list only improves a message, so a folder that cannot be listed has no names to offer.
  const neighbours = (await filesIn(dirname(source)).catch(() => [])).filter((file) => file !== source);
  const groups = [ALL_CLAIMS, ...GROUPS, ...shipped.filter((it) => !it.includes("/"))];
  const names = [...groups, ...shipped, ...shipped.map((it) => basename(it))];
  const claim = CLAIMS.find(({ id }) => id === source);
  const hint = claim
    ? `; did you mean "${ALL_CLAIMS}/${claim.id}"?`
    : didYouMean(source, [...names, ...neighbours]) || `; the shipped ones are ${groups.join(", ")}`;
  problems.about(source || show(source), `there is no such file, folder or shipped scenario${hint}`);
  return [];
}
