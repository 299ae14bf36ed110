import { existsSync } from "node:fs";
import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { ClusterSpec } from "../model/cluster-spec.js";
import type { Engine } from "./engine.js";
import type { NodeImageName } from "./images.js";

/** Written before a cluster is created, so that whatever a killed command left can be found and removed. */
export interface ClusterState {
  name: string;
  engine: Engine;
  nodeImage: NodeImageName;
  /** What it was created with. */
  spec?: ClusterSpec;
  tools: { kind: string; kubectl: string };
  kubeconfig: string;
  /** Set by `cluster up` once the cluster works. Runs reuse such a cluster, and leave it running. */
  kept: boolean;
}

const folderOf = (home: string): string => join(home, "cluster");
const fileOf = (home: string): string => join(folderOf(home), "state.json");

export const folderOfState = ({ kubeconfig }: ClusterState): string => dirname(kubeconfig);

export function kubeconfigPath(home: string): string {
  return join(folderOf(home), "kubeconfig");
}

export async function readState(home: string): Promise<ClusterState | undefined> {
  return existsSync(fileOf(home)) ? (JSON.parse(await readFile(fileOf(home), "utf8")) as ClusterState) : undefined;
}

export async function writeState(home: string, state: ClusterState): Promise<void> {
  await mkdir(folderOf(home), { recursive: true, mode: 0o700 });
  await writeFile(`${fileOf(home)}.new`, JSON.stringify(state, null, 2), { flush: true });
  await rename(`${fileOf(home)}.new`, fileOf(home));
}

export async function removeState(home: string): Promise<void> {
  await rm(folderOf(home), { recursive: true, force: true });
}
