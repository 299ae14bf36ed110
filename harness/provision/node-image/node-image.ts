import { readdir, readFile } from "node:fs/promises";
import { join, relative } from "node:path";
import { packageFile } from "../../basics/package-files.js";
import type { NodeImage } from "../../cluster/cluster.js";
import { hashOf } from "../../cluster/host/cache.js";
import type { Context } from "../../cluster/host/context.js";
import { runEngine, type Engine } from "../../cluster/host/engine.js";
import { LOCAL_REPOSITORY, type NodeImageName } from "../../cluster/images.js";
import { buildImage } from "../images/build.js";

const repositoryOf = (name: NodeImageName): string => `${LOCAL_REPOSITORY}/${name}-node`;

export async function builtNodeImages(name: NodeImageName, engine: Engine, signal?: AbortSignal): Promise<string[]> {
  const list = ["images", "--format", "{{.Repository}}:{{.Tag}}", repositoryOf(name)];
  return (await runEngine(engine, list, { signal })).split("\n").filter(Boolean);
}

/** Returns the tag of the node image, building it unless the engine has it. Older builds are removed. */
export async function buildNodeImage(
  image: NodeImage,
  kubernetes: string,
  engine: Engine,
  context: Context,
): Promise<string> {
  const { signal } = context;
  const folder = packageFile("images", image.name);
  const tag = `${repositoryOf(image.name)}:${hashOf([image.baseInputs(kubernetes), await contentsOf(folder)])}`;

  const built = await builtNodeImages(image.name, engine, signal);
  for (const old of built.filter((other) => other !== tag)) {
    await runEngine(engine, ["rmi", old], { signal }).catch(() => context.note(`Keeping ${old}, which is in use`));
  }
  if (built.includes(tag)) return tag;

  const base = await image.provideBase(kubernetes, engine, context);
  context.note("Building the node image");
  await buildImage(engine, { folder, tag, variables: [`BASE=${base}`] }, signal);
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
