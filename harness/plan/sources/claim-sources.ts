import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { CLAIMS } from "../../../scenarios/claims/table.js";
import { packageFile } from "../../basics/package-files.js";
import type { Problems } from "../../input/problems.js";
import { STDIN } from "../../input/read-text.js";
import { suggest } from "../../text/wording.js";

/** The argument that runs every claim. */
export const ALL_CLAIMS = "claims";

/** The ids of the claims that an argument names. Undefined if the argument is not about claims. */
export function findClaims(source: string, problems: Problems): string[] | undefined {
  const ids = CLAIMS.map(({ id }) => id);
  // Package managers link to the package, so one folder has several paths.
  const shipped = realpathSync(packageFile("scenarios", ALL_CLAIMS));
  const isShipped = (path: string): boolean => existsSync(path) && realpathSync(path) === shipped;
  // The user's own file or folder of that name comes first.
  const isName = source.split(/[/\\]/)[0] === ALL_CLAIMS && !existsSync(source);
  const meansOwn = existsSync(ALL_CLAIMS) && !ids.includes(basename(source, ".ts"));
  const path = isName && !meansOwn ? join(shipped, "..", source) : resolve(source);
  if (source !== "" && isShipped(path)) return ids;

  const id = basename(path, ".ts");
  const folder = dirname(path);
  // A claim's file lies in the folder of its topic, which the user may leave out.
  const isInTopic = isShipped(dirname(folder)) && existsSync(join(folder, `${id}.ts`));
  if (source !== STDIN && (isShipped(folder) || isInTopic)) {
    if (ids.includes(id)) return [id];
    problems.about(source, `there is no such claim${suggest(id, ids)}`);
    return [];
  }
  if (!path.endsWith(".ts") || !existsSync(path)) return undefined;
  problems.about(source, "only the claims that ship with drainlab are TypeScript; write a scenario as YAML or JSON");
  return [];
}
