import { readFile } from "node:fs/promises";
import { delimiter, dirname } from "node:path";
import { parse } from "yaml";
import { packageFile } from "../package-files.js";
import { runCommand, type CommandOptions } from "./command.js";
import type { NodeImageName } from "./node-image/node-image.js";
import type { ClusterState } from "./state.js";

interface KindConfig {
  nodes?: object[];
  networking?: object;
  kubeadmConfigPatches?: string[];
}

/** Points kind, kubectl and the engine's client at this cluster, and never at the user's `~/.kube/config`. */
export function clusterEnvironment(state: ClusterState): Record<string, string> {
  const inherited = (process.env.PATH ?? "").split(delimiter);
  // A tool that came from PATH keeps its place there, so that its folder does not get ahead of the others.
  const folders = [state.tools.kubectl, state.tools.kind, state.engine.client].map((tool) => dirname(tool));
  const path = [...folders.filter((folder) => !inherited.includes(folder)), ...inherited];
  return { ...state.engine.env, KUBECONFIG: state.kubeconfig, PATH: path.join(delimiter) };
}

export function runKind(state: ClusterState, args: string[], options: CommandOptions = {}): Promise<string> {
  return runCommand(state.tools.kind, [...args, "--name", state.name], { ...options, env: clusterEnvironment(state) });
}

export async function kindConfig(image: NodeImageName, apiServerPort: number): Promise<KindConfig> {
  const read = async (...path: string[]): Promise<KindConfig> =>
    parse(await readFile(packageFile("images", ...path), "utf8")) as KindConfig;
  const [shared, own] = [await read("kind.yaml"), await read(image, "kind.yaml")];
  return {
    ...shared,
    networking: { ...shared.networking, ...own.networking, apiServerPort },
    kubeadmConfigPatches: [...(shared.kubeadmConfigPatches ?? []), ...(own.kubeadmConfigPatches ?? [])],
  };
}
