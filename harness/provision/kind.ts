import { delimiter, dirname } from "node:path";
import { runCommand, type CommandOptions } from "../cluster/host/command.js";
import type { ClusterState } from "../cluster/state.js";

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
