import { createHash } from "node:crypto";
import { mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { architectureOf } from "../scenario/k6.js";
import type { OwnCluster } from "./cluster.js";
import type { Context } from "./context.js";
import { checkArchitecture, loadImage } from "./load.js";
import { archiveFolder } from "./node-image/image-archive.js";
import { LOCAL_REPOSITORY } from "./node-image/node-image.js";

/** Returns the name of a k6 image that the nodes have or can pull. `binary` is the user's own build. */
export async function provideK6Image(
  cluster: OwnCluster,
  binary: string | undefined,
  context: Context,
): Promise<string> {
  const file = binary ?? (await cluster.image.provideK6?.(context));
  if (file === undefined) return cluster.podImages.k6;
  const program = await readFile(file);
  const architecture = architectureOf(program);
  checkArchitecture(file, architecture, cluster.nodes[0]?.architecture);
  const name = `${LOCAL_REPOSITORY}/k6:${createHash("sha256").update(program).digest("hex").slice(0, 12)}`;

  context.note(`Loading ${binary ?? "k6"} as ${name}`);
  const folder = await mkdtemp(join(cluster.folder, "k6-"));
  try {
    const [root, archive] = [join(folder, "root"), join(folder, "image.tar")];
    await mkdir(root);
    await writeFile(join(root, "k6"), program, { mode: 0o755 });
    await archiveFolder(root, { name, architecture, entrypoint: ["/k6"] }, archive, context.signal);
    await loadImage(cluster.state, archive, context);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
  return name;
}
