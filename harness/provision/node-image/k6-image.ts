import { createHash } from "node:crypto";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { runOnNode, type KindCluster } from "../../cluster/cluster.js";
import { withScratchFolder } from "../../cluster/host/cache.js";
import type { Context } from "../../cluster/host/context.js";
import { runEngine } from "../../cluster/host/engine.js";
import { LOCAL_REPOSITORY } from "../../cluster/images.js";
import { architectureOf } from "../../scenario/k6.js";
import { checkArchitecture, loadImage } from "../images/load.js";
import { provideStockImage } from "../images/provide.js";
import { archiveFolder } from "./image-archive.js";

// A k6 built with cgo needs libc, and conda-forge's needs the loader. A node has both for the right architecture.
async function addLibc(cluster: KindCluster, root: string, signal: AbortSignal): Promise<void> {
  const node = cluster.nodes[0]?.name ?? "";
  for (const [path] of (await runOnNode(cluster, node, ["ldd", "/bin/sh"], { signal })).matchAll(/(?<=\s)\/\S+/g)) {
    await mkdir(dirname(join(root, path)), { recursive: true });
    const real = await runOnNode(cluster, node, ["realpath", path], { signal });
    await runEngine(cluster.state.engine, ["cp", `${node}:${real}`, join(root, path)], { signal });
  }
}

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
  await withScratchFolder(join(cluster.folder, "k6-"), async (folder) => {
    const [root, archive] = [join(folder, "root"), join(folder, "image.tar")];
    await mkdir(root);
    await writeFile(join(root, "k6"), program, { mode: 0o755 });
    await addLibc(cluster, root, context.signal);
    await archiveFolder(root, { name, architecture, entrypoint: ["/k6"] }, archive, context.signal);
    await loadImage(cluster.state, archive, context);
  });
  return name;
}
