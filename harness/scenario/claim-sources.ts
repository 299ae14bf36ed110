import { existsSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { CLAIMS } from "../claims/table.js";
import { packageFile } from "../package-files.js";
import type { Problems } from "./problems.js";
import { suggest } from "./wording.js";

/** The name by which all of them are run. */
export const ALL_CLAIMS = "claims";

/** The ids of the claims that an argument stands for, by name or as a shipped file. Undefined if it is not about claims. */
export function findClaims(source: string, problems: Problems): string[] | undefined {
  const ids = CLAIMS.map(({ id }) => id);
  const shipped = resolve(packageFile("scenarios", ALL_CLAIMS));
  // The user's own file or folder of that name comes first.
  const path = existsSync(source) ? resolve(source) : resolve(shipped, "..", source);
  if (path === shipped) return ids;
  if (dirname(path) !== shipped) return undefined;
  const id = basename(path, ".ts");
  if (ids.includes(id)) return [id];
  problems.about(source, `there is no such claim${suggest(id, ids)}`);
  return [];
}
