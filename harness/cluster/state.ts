import { existsSync, renameSync, writeFileSync } from "node:fs";
import { mkdir, readFile, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { ClusterSpec } from "../model/cluster-spec.js";
import type { Engine } from "./host/engine.js";
import type { NodeImageName } from "./images.js";

/** Written before a cluster is created, so that whatever a killed command left can be found and removed. */
export interface ClusterState {
  name: string;
  engine: Engine;
  nodeImage: NodeImageName;
  /** The spec that the cluster was created with. */
  spec?: ClusterSpec;
  tools: { kind: string; kubectl: string };
  kubeconfig: string;
  /** Set by `cluster up` once the cluster works. Runs reuse such a cluster, and leave it running. */
  kept: boolean;
}

const folderOf = (home: string): string => join(home, "cluster");
const fileOf = (home: string): string => join(folderOf(home), "state.json");
export const kubeconfigPath = (home: string): string => join(folderOf(home), "kubeconfig");
export const folderOfState = ({ kubeconfig }: ClusterState): string => dirname(kubeconfig);

/** The value is on the disk when this returns, and a command that is killed meanwhile leaves the old file whole. */
export function saveJson(file: string, value: unknown): void {
  writeFileSync(`${file}.new`, JSON.stringify(value, null, 2), { flush: true });
  renameSync(`${file}.new`, file);
}

export async function readState(home: string): Promise<ClusterState | undefined> {
  return existsSync(fileOf(home)) ? (JSON.parse(await readFile(fileOf(home), "utf8")) as ClusterState) : undefined;
}

export async function writeState(home: string, state: ClusterState): Promise<void> {
  await mkdir(folderOf(home), { recursive: true, mode: 0o700 });
  saveJson(fileOf(home), state);
}

export async function removeState(home: string): Promise<void> {
  await rm(folderOf(home), { recursive: true, force: true });
}
