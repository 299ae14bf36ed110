import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import type { KindCluster } from "../../cluster/cluster.js";
import type { Context } from "../../cluster/host/context.js";
import { LOCAL_REPOSITORY } from "../../cluster/images.js";
import { architectureOf } from "../../scenario/k6.js";
import { checkArchitecture } from "../images/load.js";
import { provideStockImage } from "../images/provide.js";
import { loadProgram } from "./program-image.js";

/** Gives the nodes a k6 image, and returns its name. `binary` is the user's own build. */
export async function provideK6Image(
  cluster: KindCluster,
  binary: string | undefined,
  context: Context,
): Promise<string> {
  const file = binary ?? (await cluster.image.provideK6?.(context));
  if (file === undefined) {
    await provideStockImage(cluster, cluster.podImages.k6, context);
    return cluster.podImages.k6;
  }
  const program = await readFile(file);
  const architecture = architectureOf(program);
  checkArchitecture(file, architecture, cluster.nodes[0]?.architecture);
  const name = `${LOCAL_REPOSITORY}/k6:${createHash("sha256").update(program).digest("hex").slice(0, 12)}`;

  context.note(`Loading ${binary ?? "k6"} as ${name}`);
  await loadProgram(cluster, file, { name, architecture, path: "/k6" }, context);
  return name;
}
