import { existsSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { InputError } from "../../basics/errors.js";
import { withScratchFolder } from "../../cluster/host/cache.js";
import { askCommand } from "../../cluster/host/command.js";
import type { Context } from "../../cluster/host/context.js";
import { runEngine } from "../../cluster/host/engine.js";
import type { ClusterState } from "../../cluster/state.js";
import { runKind } from "../kind.js";

/** Returns undefined for an archive that does not say, such as an OCI layout with several platforms. */
async function architectureOfArchive(file: string, signal: AbortSignal): Promise<string | undefined> {
  const read = async <T>(name: string): Promise<T | undefined> => {
    const text = await askCommand("tar", ["-xOf", file, "--", name], { signal, timeoutMs: 300_000 });
    return text ? (JSON.parse(text) as T) : undefined;
  };
  const config = (await read<{ Config: string }[]>("manifest.json"))?.[0]?.Config;
  return config && (await read<{ architecture?: string }>(config))?.architecture;
}

/** The nodes would accept an image of another architecture, and its pods would end with `exec format error`. */
export function checkArchitecture(what: string, found: string | undefined, ofNodes: string | undefined): void {
  if (!found || !ofNodes || found === ofNodes) return;
  throw new InputError([`${what} is built for ${found}, and the nodes are ${ofNodes}. Build it for linux/${ofNodes}.`]);
}

/** Puts an image on every node, from an archive or from the engine. `what` is how messages name it. */
export async function loadImage(
  state: ClusterState,
  imageOrArchive: string,
  context: Context,
  what = imageOrArchive,
): Promise<void> {
  const { signal } = context;
  const { engine } = state;
  const ask = (...args: string[]): Promise<string | undefined> =>
    askCommand(engine.client, args, { env: engine.env, signal });
  const ofNodes = await ask("exec", `${state.name}-control-plane`, "dpkg", "--print-architecture");
  const loadArchive = (file: string): Promise<string> => runKind(state, ["load", "image-archive", file], { signal });
  if (existsSync(imageOrArchive) && statSync(imageOrArchive).isFile()) {
    checkArchitecture(imageOrArchive, await architectureOfArchive(resolve(imageOrArchive), signal), ofNodes);
    await loadArchive(resolve(imageOrArchive));
    return;
  }

  const platform = await ask("image", "inspect", "--format", "{{.Os}}/{{.Architecture}}", "--", imageOrArchive);
  if (!platform) {
    throw new InputError([`${imageOrArchive} is neither a file nor an image that the cluster's engine has`]);
  }
  checkArchitecture(what, platform.split("/")[1], ofNodes);
  // Docker's containerd store would save the index of every platform, and the nodes refuse one with parts missing.
  const hasIndexes =
    engine.kind === "docker" && (await ask("info", "--format", "{{.DriverStatus}}"))?.includes("containerd");
  const onePlatform =
    hasIndexes && (await ask("save", "--help"))?.includes("--platform") ? ["--platform", platform] : [];
  await withScratchFolder(join(context.home, "cluster", "load-"), async (folder) => {
    const file = join(folder, "image.tar");
    await runEngine(engine, ["save", ...onePlatform, "--output", file, imageOrArchive], { signal });
    await loadArchive(file);
  });
}
