import { existsSync, statSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import { InputError } from "../errors.js";
import { askCommand } from "./command.js";
import type { Context } from "./context.js";
import { runEngine } from "./engine/engine.js";
import { runKind } from "./kind.js";
import type { ClusterState } from "./state.js";

/** Puts an image on every node, from an archive or from the engine. */
export async function loadImage(state: ClusterState, imageOrArchive: string, context: Context): Promise<void> {
  const { signal } = context;
  const loadArchive = (file: string): Promise<string> => runKind(state, ["load", "image-archive", file], { signal });
  if (existsSync(imageOrArchive) && statSync(imageOrArchive).isFile()) {
    await loadArchive(resolve(imageOrArchive));
    return;
  }

  const { engine } = state;
  const ask = (...args: string[]): Promise<string | undefined> =>
    askCommand(engine.client, args, { env: engine.env, signal });
  const platform = await ask("image", "inspect", "--format", "{{.Os}}/{{.Architecture}}", "--", imageOrArchive);
  if (!platform) {
    throw new InputError([`${imageOrArchive} is neither a file nor an image that the cluster's engine has`]);
  }
  // Docker's containerd store would save the index of every platform, and the nodes refuse one with parts missing.
  const hasIndexes =
    engine.kind === "docker" && (await ask("info", "--format", "{{.DriverStatus}}"))?.includes("containerd");
  const onePlatform =
    hasIndexes && (await ask("save", "--help"))?.includes("--platform") ? ["--platform", platform] : [];
  const folder = await mkdtemp(join(context.home, "cluster", "load-"));
  try {
    const file = join(folder, "image.tar");
    await runEngine(engine, ["save", ...onePlatform, "--output", file, imageOrArchive], { signal });
    await loadArchive(file);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
