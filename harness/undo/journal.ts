import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { ClusterState } from "../cluster/state.js";

/** A change outside drainlab's own namespaces. Undoing one that was never made does no harm. */
export type Change =
  | { kind: "cordon"; node: string }
  | { kind: "taint"; node: string; key: string }
  /** `restartPolicy` is what the node's container had. Once `restarted`, the node only needs waiting for. */
  | { kind: "power"; node: string; restartPolicy: string; restarted?: true }
  /** The runtime's process for one pod sandbox was stopped with SIGSTOP. */
  | { kind: "freeze"; node: string; sandbox: string };

// Beside the cluster's state, with which it goes.
const fileOf = (state: ClusterState): string => join(dirname(state.kubeconfig), "journal.json");

/** The changes that have yet to be undone, oldest first. */
export function readJournal(state: ClusterState): Change[] {
  return existsSync(fileOf(state)) ? (JSON.parse(readFileSync(fileOf(state), "utf8")) as Change[]) : [];
}

function save(state: ClusterState, changes: Change[]): void {
  writeFileSync(`${fileOf(state)}.new`, JSON.stringify(changes, null, 2), { flush: true });
  renameSync(`${fileOf(state)}.new`, fileOf(state));
}

const others = (state: ClusterState, { kind, node }: Change): Change[] =>
  readJournal(state).filter((other) => other.kind !== kind || other.node !== node);

/** Call this before making the change. It is on the disk when this returns. The caller holds the cluster lock. */
export function announceChange(state: ClusterState, change: Change): void {
  save(state, [...others(state, change), change]);
}

/** Call this after undoing it. */
export function forgetChange(state: ClusterState, change: Change): void {
  save(state, others(state, change));
}
