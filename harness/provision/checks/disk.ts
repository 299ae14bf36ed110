import { existsSync } from "node:fs";
import { statfs } from "node:fs/promises";
import { dirname } from "node:path";
import { findBuild } from "../../cluster/host/cache.js";
import type { EngineChoice } from "../engine/choose.js";
import { nodeTreeBuild } from "../node-image/node-tree.js";
import type { Check } from "./check.js";

const CLUSTER_GIB = 6;
const BUILD_GIB = 3;

async function checkFolder(folder: string, neededGib: number, fix: string): Promise<Check> {
  let existing = folder;
  while (!existsSync(existing)) existing = dirname(existing);
  const { bavail, bsize } = await statfs(existing);
  const gib = (bavail * bsize) / 2 ** 30;
  const check = { name: "disk", found: `${gib.toFixed(1)} GiB free for ${folder}; a cluster needs ${neededGib}` };
  return gib >= neededGib ? { ...check, status: "ok" } : { ...check, status: "lacking", fix };
}

/** The disk of an engine's virtual machine cannot be checked. */
export async function checkDisks(
  { running, nodeImage }: EngineChoice,
  { home, kubernetes, sharesHost }: { home: string; kubernetes: string; sharesHost: boolean },
): Promise<Check[]> {
  const buildGib = nodeImage === "packages" && !findBuild(home, nodeTreeBuild(kubernetes)) ? BUILD_GIB : 0;
  // drainlab's own engine keeps the cluster in the home.
  const homeGib = buildGib + (running ? 1 : CLUSTER_GIB);
  const ofHome = await checkFolder(home, homeGib, "Free some, or set DRAINLAB_HOME to a larger disk.");
  if (!running || !sharesHost) return [ofHome];
  const prune = `Free some, for example with \`${running.engine.kind} system prune\`.`;
  return [await checkFolder(running.dataFolder, CLUSTER_GIB, prune), ofHome];
}
