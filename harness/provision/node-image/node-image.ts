import { readdir, readFile } from "node:fs/promises";
import { join, relative } from "node:path";
import { packageFile } from "../../basics/package-files.js";
import type { NodeImage } from "../../cluster/cluster.js";
import { hashOf } from "../../cluster/host/cache.js";
import type { Context } from "../../cluster/host/context.js";
import { runEngine, type Engine } from "../../cluster/host/engine.js";
import { LOCAL_REPOSITORY } from "../../cluster/images.js";

/** Returns the tag of the node image, building it unless the engine has it. Older builds are removed. */
export async function buildNodeImage(
  image: NodeImage,
  kubernetes: string,
  engine: Engine,
  context: Context,
): Promise<string> {
  const { signal } = context;
  const folder = packageFile("images", image.name);
  const repository = `${LOCAL_REPOSITORY}/${image.name}-node`;
  const tag = `${repository}:${hashOf([image.baseInputs(kubernetes), await contentsOf(folder)])}`;

  const listing = await runEngine(engine, ["images", "--format", "{{.Repository}}:{{.Tag}}", repository], { signal });
  const built = listing.split("\n").filter(Boolean);
  for (const old of built.filter((other) => other !== tag)) {
    await runEngine(engine, ["rmi", old], { signal }).catch(() => context.note(`Keeping ${old}, which is in use`));
  }
  if (built.includes(tag)) return tag;

  const base = await image.provideBase(kubernetes, engine, context);
  context.note("Building the node image");
  await runEngine(engine, ["build", "--force-rm", "--build-arg", `BASE=${base}`, "--tag", tag, folder], { signal });
  // With the base's tag removed, its layers are deleted along with the image that was built on them.
  if (base.startsWith(LOCAL_REPOSITORY)) await runEngine(engine, ["rmi", base], { signal });
  return tag;
}

/** The name and text of every file under a folder, as the inputs of a build. */
export async function contentsOf(folder: string): Promise<string[][]> {
  const entries = await readdir(folder, { recursive: true, withFileTypes: true });
  const files = entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
  return Promise.all(files.sort().map(async (file) => [relative(folder, file), await readFile(file, "utf8")]));
}
