import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const require = createRequire(import.meta.url);

// The package's own name resolves the same way from the sources and from dist/.
const manifestPath = require.resolve("drainlab/package.json");

export const VERSION = (require(manifestPath) as { version: string }).version;

/** The absolute path of a file or folder that ships with drainlab. */
export function packageFile(...segments: string[]): string {
  return join(dirname(manifestPath), ...segments);
}
