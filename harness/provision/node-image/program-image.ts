import { chmod, copyFile, mkdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { runOnNode, type KindCluster } from "../../cluster/cluster.js";
import { cachedBuild, withScratchFolder } from "../../cluster/host/cache.js";
import type { Context } from "../../cluster/host/context.js";
import { runEngine } from "../../cluster/host/engine.js";
import { installFromCondaForge } from "../host/requirements.js";
import { loadImage } from "../images/load.js";
import { archiveFolder } from "./image-archive.js";

/** Returns the path of a program whose conda-forge package has the same name. */
export async function installProgram(name: string, version: string, context: Context): Promise<string> {
  const specs = [`${name}=${version}`];
  const folder = await cachedBuild(context.home, { kind: name, inputs: specs }, (into) => {
    context.note(`Installing ${name} ${version} from conda-forge (once)`);
    return installFromCondaForge(join(into, "conda"), specs, context.signal);
  });
  return join(folder, "conda/bin", name);
}

// A Go program built with cgo needs libc, and conda-forge's need the loader. A node has both for its architecture.
async function addLibc(cluster: KindCluster, root: string, signal: AbortSignal): Promise<void> {
  const node = cluster.nodes[0]?.name ?? "";
  for (const [path] of (await runOnNode(cluster, node, ["ldd", "/bin/sh"], { signal })).matchAll(/(?<=\s)\/\S+/g)) {
    await mkdir(dirname(join(root, path)), { recursive: true });
    const real = await runOnNode(cluster, node, ["realpath", path], { signal });
    await runEngine(cluster.state.engine, ["cp", `${node}:${real}`, join(root, path)], { signal });
  }
}

/** Gives the nodes an image of one program. It is at `path` there, and is the entrypoint. */
export async function loadProgram(
  cluster: KindCluster,
  file: string,
  { name, architecture, path }: { name: string; architecture?: string; path: string },
  context: Context,
): Promise<void> {
  await withScratchFolder(join(cluster.folder, "program-"), async (folder) => {
    const [root, archive] = [join(folder, "root"), join(folder, "image.tar")];
    await mkdir(dirname(join(root, path)), { recursive: true });
    await copyFile(file, join(root, path));
    await chmod(join(root, path), 0o755);
    await addLibc(cluster, root, context.signal);
    await archiveFolder(root, { name, architecture, entrypoint: [path] }, archive, context.signal);
    await loadImage(cluster.state, archive, context);
  });
}
